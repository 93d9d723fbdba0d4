//! A workflow's graph on a canvas: the same picture in the editor, on the workflow's page and in its runs.
//! Edges are SVG. Nodes are HTML over them, so that they are ordinary links and buttons.

mod camera;
mod layers;
mod picture;
mod step;

use fanfold_model::StartRule;
use leptos::prelude::*;
use web_sys::Element;

pub use self::{
    camera::Camera,
    picture::{HEIGHT, Picture, Point, Shape, WIDTH, Wire, outlet, route},
    step::{Edge, Step, reached_from, upstream_of},
};
use self::{
    camera::{Shot, ZOOM_STEP},
    picture::Extent,
};
use crate::ui::{
    icon::Icon,
    layout::{div, link, span},
    names,
};

/// Below this zoom a node shows only its name, in larger type.
const FAR: f64 = 0.62;

/// The frame around `content`, which is drawn in the graph's coordinates.
pub fn canvas(camera: Camera, picture: Signal<Picture>, content: AnyView) -> AnyView {
    let extent = Memo::new(move |_| picture.read().extent());
    Effect::new(move || _ = camera.frame.get().map(|_| camera.follow(extent.get())));
    let placing = move || {
        let unmeasured = || Shot { offset: extent.get().first.map(|start| f64::from(24 - start)), zoom: 1.0 };
        let Shot { offset: [x, y], zoom } = camera.shot.get().unwrap_or_else(unmeasured);
        format!("transform:translate({x}px,{y}px) scale({zoom})")
    };
    let zoom = move || camera.shot.get().map_or(1.0, |shot| shot.zoom);
    let reveal = move |event: web_sys::FocusEvent| {
        let target = event_target::<Element>(&event);
        let node = number_at(&target, "data-node").filter(|_| target.matches(":focus-visible") == Ok(true));
        node.and_then(|node| picture.read_untracked().nodes.get(node).copied()).map(|corner| camera.reveal(corner))
    };
    let controls = (
        tool(Icon::MINUS, t!("Zoom out", "缩小"), move || camera.zoom(1.0 / ZOOM_STEP)),
        span("zoom", move || format!("{}%", (zoom() * 100.0).round())),
        tool(Icon::PLUS, t!("Zoom in", "放大"), move || camera.zoom(ZOOM_STEP)),
        tool(Icon::FIT, t!("Show the whole graph", "显示全图"), move || camera.fit()),
    );
    view! {
        <div
            class="canvas"
            role="group"
            tabindex="0"
            aria-label=t!("Graph", "流程图")
            node_ref=camera.frame
            on:pointerdown=move |event| camera.grab(&event)
            on:wheel=move |event| camera.wheel(&event)
            on:keydown=move |event| camera.key(&event)
            on:focusin=move |event| _ = reveal(event)
        >
            <div class=move || if zoom() < FAR { "world far" } else { "world" } style=placing>{content}</div>
            {div("tools zooming", controls)}
        </div>
    }
    .into_any()
}

/// A button that is only an icon.
pub fn tool(icon: Icon, name: &'static str, act: impl Fn() + 'static) -> AnyView {
    let act: Box<dyn Fn()> = Box::new(act);
    view! { <button type="button" class="button quiet" title=name aria-label=name on:click=move |_| act()>{icon.view()}</button> }
        .into_any()
}

/// The number in the attribute `name` of `element` or of what it lies in.
pub fn number_at(element: &Element, name: &str) -> Option<usize> {
    element.closest(&format!("[{name}]")).ok()??.get_attribute(name)?.parse().ok()
}

fn at([x, y]: Point) -> String {
    format!("left:{x}px;top:{y}px")
}

/// The edges with their conditions, each in the class that `tone` gives it.
pub fn wires(picture: &Picture, tone: &dyn Fn(&Wire) -> &'static str) -> AnyView {
    let line = |wire: &Wire| {
        view! {
            <g class=format!("wire {}", tone(wire)) data-from=wire.from data-to=wire.to>
                <path class="reach" d=wire.path.clone() />
                <path d=wire.path.clone() />
            </g>
        }
    };
    let label = |wire: &Wire| {
        let class = format!("condition {}", tone(wire));
        view! { <span class=class style=at(wire.label) title=wire.condition.clone() data-from=wire.from data-to=wire.to>{wire.condition.clone()}</span> }
    };
    let labels = picture.wires.iter().filter(|wire| !wire.condition.is_empty()).map(label).collect_view();
    view! { <svg class="wires" aria-hidden="true">{picture.wires.iter().map(line).collect_view()}</svg> {labels} }
        .into_any()
}

/// A node's box. `content` holds its face, a link or a button of the class `face`.
pub fn node(picture: &Picture, place: usize, class: &str, content: AnyView) -> AnyView {
    view! { <div class=format!("node {class}") style=at(picture.nodes[place]) data-node=place>{content}</div> }
        .into_any()
}

pub fn title(icon: Icon, step: &Step) -> AnyView {
    span("node-name", (icon.view(), view! { <span title=step.name.clone()>{step.name.clone()}</span> }))
}

/// What a node shows outside a run.
pub fn face(step: &Step) -> AnyView {
    let marks = [
        step.disabled.then(|| t!("Disabled", "已停用")),
        step.may_fail.then(|| t!("May fail", "允许失败")),
        (step.start != StartRule::default()).then(|| names::start_rule(step.start)),
    ];
    let marks = Vec::from_iter(marks.into_iter().flatten()).join(" · ");
    (
        title(step.icon(), step),
        span("node-line", step.caption()),
        (!marks.is_empty()).then(|| span("node-line marks", marks)),
    )
        .into_any()
}

/// The graph of a saved workflow. Each node leads to what it runs.
pub fn still(camera: Camera, steps: &[Step]) -> AnyView {
    let picture = Picture::of(steps);
    let card = |(place, step): (usize, &Step)| {
        let face = step.link().map_or_else(|| span("face", face(step)), |to| link("face", &to, face(step)));
        node(&picture, place, if step.disabled { "off" } else { "" }, face)
    };
    let content = (wires(&picture, &|_| ""), Vec::from_iter(steps.iter().enumerate().map(card))).into_any();
    div(board_class(&picture), canvas(camera, picture.into(), content))
}

/// A flat graph leaves the room to what follows it.
pub fn board_class(picture: &Picture) -> &'static str {
    let Extent { first, last, .. } = picture.extent();
    match (last[1] - first[1]) / HEIGHT {
        ..3 => "panel board",
        3..10 => "panel board tall",
        _ => "panel board huge",
    }
}
