//! Getting alerts out. The engines raise them, and any server may send them.

mod allowed;
mod courier;
mod inquiries;
mod mail;
mod message;
mod posts;
mod sending;
mod view;

use tokio::sync::Notify;

pub use self::{
    allowed::AlertOrigin, courier::keep_delivering, inquiries::answer_inquiry, mail::check_addresses, message::Message,
    view::alert_view,
};

pub struct Outlets {
    allowed: Vec<AlertOrigin>,
    /// The console's address, for links.
    public_url: String,
    /// Tells the courier that a channel may have something to send.
    pub wake: Notify,
}

impl Outlets {
    pub fn new(allowed: Vec<AlertOrigin>, public_url: &str) -> Self {
        Self { allowed, public_url: public_url.to_owned(), wake: Notify::new() }
    }
}
