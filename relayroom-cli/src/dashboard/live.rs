//! Tells an open page when to fetch itself again. The stream carries no data.

use super::session::Visitor;
use super::{Site, layout};
use axum::extract::State;
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use futures_lite::stream;
use std::{convert::Infallible, time::Duration};

/// Presence lapses and times age without any write, so a page looks again this often anyway.
const TICK: Duration = Duration::from_secs(5);
/// A burst of writes is one refresh.
const SETTLE: Duration = Duration::from_millis(250);

pub(super) async fn stream(State(site): State<Site>, visitor: Visitor) -> Response {
    let watch = match visitor.me.project().watch().await {
        Ok(watch) => watch,
        Err(error) => return layout::problem(&error),
    };
    // The first event covers what happened between rendering the page and opening this stream.
    let events = stream::unfold((Some(watch), true), move |(watch, first)| {
        let site = site.clone();
        let secret = visitor.secret.clone();
        async move {
            let mut watch = watch?;
            if !first {
                tokio::select! {
                    _ = watch.changed(TICK) => tokio::time::sleep(SETTLE).await,
                    () = site.hub.stopping() => return None,
                }
            }
            // After a last event, by which the page finds that it is signed out, the stream ends.
            let next = site.room.resume(&secret).await.is_ok().then_some(watch);
            Some((Ok::<_, Infallible>(Event::default().data("changed")), (next, false)))
        }
    });
    Sse::new(events).into_response()
}
