//! The style sheet shows only the fields of the chosen kind.

use fanfold_model::{ChannelKind, Lang, MailSecurity, Problem};
use fanfold_service::Api;
use leptos::prelude::*;

use super::channels::kind_name;
use crate::{
    Command, Fields,
    forms::alerts::of_channel,
    ui::{
        dialog::buttons,
        field::{Field, choices, row},
        form::Form,
        layout::div,
    },
    words::lang,
};

pub async fn channel_form(api: &Api, query: Fields) -> Result<AnyView, Problem> {
    let saved = match query.get("on") {
        "" => None,
        name => Some(api.channel(name).await?),
    };
    let values = saved.as_ref().map_or_else(|| Fields::of("language", lang()), of_channel);
    let (form, has_secret) = (Form::new(Command::SaveChannel, values), saved.as_ref().is_some_and(|it| it.has_secret));
    let kinds = saved.as_ref().map_or(ChannelKind::ALL.to_vec(), |saved| vec![saved.kind]);
    let name = form.text("name", t!("Name", "名称"));
    let name = if saved.is_some() { name.readonly(true) } else { name.autofocus() };

    let url = form
        .text("url", t!("Webhook address", "Webhook 地址"))
        .class("full when-posted")
        .hint(t!("It may hold a token, so it is never shown again.", "地址中可能含有令牌，保存后不再显示。"));
    let secret =
        form.password("secret", t!("Signing secret", "签名密钥"), "new-password").class("full when-signed").hint(t!(
            "A webhook needs one. A robot needs one if its signing is switched on.",
            "Webhook 必填；机器人开启了加签（签名校验）时必填。"
        ));
    let mut posted = vec![kept(url.placeholder("https://"), saved.is_some()), kept(secret, has_secret)];
    if has_secret {
        posted.push(form.checkbox("unsigned", t!("Stop signing", "不再签名")).class("full check when-robot"));
    }
    let languages = choices(Lang::ALL, |lang| if lang == Lang::En { "English" } else { "简体中文" });
    let pause = form
        .text("pause", t!("Pause after a message", "两条消息的最短间隔"))
        .placeholder(t!("1m, or 1s for a webhook", "1m，Webhook 为 1s"));
    Ok(form.view(vec![
        row(vec![name, form.select("kind", t!("Kind", "类型"), choices(&kinds, kind_name))]),
        div("when-posted", row(posted)),
        mail(form, has_secret),
        row(vec![
            form.select("language", t!("Language of its messages", "消息语言"), languages),
            pause.hint(t!("Alerts that come meanwhile go out as one.", "期间产生的告警会合并为一条。")),
        ]),
        buttons(form, t!("Save channel", "保存渠道")),
    ]))
}

fn kept(field: Field, is_saved: bool) -> Field {
    if is_saved { field.placeholder(t!("Saved. Leave empty to keep it", "已保存，留空则不变")) } else { field }
}

fn mail(form: Form, has_secret: bool) -> AnyView {
    let securities = choices(MailSecurity::ALL, |security| match security {
        MailSecurity::StartTls => "STARTTLS",
        MailSecurity::Tls => "TLS",
        MailSecurity::None => t!("None", "不加密"),
    });
    let server = row(vec![
        form.text("mail.host", t!("Mail server", "邮件服务器")).placeholder("smtp.example.com"),
        form.select("mail.security", t!("Encryption", "加密方式"), securities),
        form.text("mail.port", t!("Port", "端口")).placeholder(t!("The usual one", "默认端口")),
    ]);
    let login = row(vec![
        form.text("mail.username", t!("User name", "用户名")).placeholder(t!("No login", "无需登录")),
        kept(form.password("password", t!("Password", "密码"), "new-password"), has_secret),
    ]);
    let addresses = row(vec![
        form.text("mail.from", t!("From", "发件人")).placeholder("fanfold@example.com"),
        form.text("mail.to", t!("To", "收件人")).placeholder(t!("Commas separate addresses", "多个地址用逗号分隔")),
    ]);
    div("when-mail", (server, login, addresses))
}
