//! A worker may connect to any server. One that does not own its application passes its frames on, unread.

use std::future::ready;

use bytes::Bytes;
use fanfold_model::AppId;
use fanfold_protocol::{FRAME_BYTES, PATH};
use futures::{Sink, SinkExt, Stream, StreamExt};
use tokio_tungstenite::{
    connect_async_tls_with_config,
    tungstenite::{Message, client::IntoClientRequest, protocol::WebSocketConfig},
};

use super::{Peers, tls::CONNECT_WITHIN};

/// Stands before the key of a relayed worker, so that two servers which disagree cannot pass it back and forth.
const RELAYED: &str = "relayed:";

/// The worker's own key, and whether another server has relayed it.
pub fn unwrap_key(key: &str) -> (&str, bool) {
    key.strip_prefix(RELAYED).map_or((key, false), |key| (key, true))
}

impl Peers {
    /// Ends when either side does or the owner changes. The worker then connects again.
    pub async fn relay(
        &self,
        app: AppId,
        key: &str,
        incoming: &mut (impl Stream<Item = Bytes> + Send + Unpin),
        outgoing: &mut (impl Sink<Bytes> + Send + Unpin),
    ) -> Option<()> {
        let owner = self.roster().other_owner(app)?;
        let (route, address) = self.tls.route_to(&owner)?;
        let mut request = format!("wss://{address}{PATH}").into_client_request().ok()?;
        request.headers_mut().insert("authorization", format!("Bearer {RELAYED}{key}").parse().ok()?);
        let config = WebSocketConfig::default().max_frame_size(Some(FRAME_BYTES)).read_buffer_size(16 << 10);
        let without_nagle = true;
        let connecting = connect_async_tls_with_config(request, Some(config), without_nagle, route.connector.clone());
        let (to_owner, from_owner) = tokio::time::timeout(CONNECT_WITHIN, connecting).await.ok()?.ok()?.0.split();

        let frames = from_owner.take_while(|message| ready(message.is_ok())).filter_map(|message| {
            ready(match message {
                Ok(Message::Binary(frame)) => Some(Ok(frame)),
                _ => None,
            })
        });
        tokio::select! {
            _ = incoming.map(|frame| Ok(Message::Binary(frame))).forward(to_owner) => {}
            () = async { drop(outgoing.send_all(&mut std::pin::pin!(frames)).await) } => {}
            () = self.owner_changes(app, &owner) => {}
            () = self.stopping.cancelled() => {}
        }
        Some(())
    }
}
