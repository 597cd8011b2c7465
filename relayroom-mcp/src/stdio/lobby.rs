//! The server while it has no room: it was started outside the project, or before `init`. It lists
//! the tools, and looks again at each call, in its own folder and then in the client's roots.

use super::{Server, answer_on_stdio};
use crate::advice::advised;
use crate::machine::locate::Options;
use crate::tools;
use percent_encoding::percent_decode_str;
use relayroom_core::files::Checkout;
use relayroom_core::knowledge::KNOWLEDGE_FILE;
use relayroom_core::{Call, Cause, Code, Error, Result};
use rmcp::model::*;
use rmcp::service::{NotificationContext, Peer, RequestContext};
use rmcp::{RoleServer, ServerHandler};
use std::os::unix::ffi::OsStringExt;
use std::{ffi::OsString, path::PathBuf, sync::Arc, time::Duration};
use tokio::sync::{Notify, OnceCell, watch};

/// How long a client has to list its roots.
const ROOTS_TIME: Duration = Duration::from_secs(3);

struct Lobby {
    options: Options,
    input_closed: watch::Receiver<bool>,
    server: OnceCell<Arc<Server>>,
    entered: Notify,
}

pub(super) fn lacks_room(error: &Error) -> bool {
    error.code == Code::NoRoom || error.cause() == Some(&Cause::NoProject)
}

pub(super) async fn serve(options: &Options, closed: watch::Sender<bool>) {
    let lobby = Arc::new(Lobby {
        options: options.clone(),
        input_closed: closed.subscribe(),
        server: OnceCell::new(),
        entered: Notify::new(),
    });
    let stay_online = async {
        lobby.entered.notified().await;
        if let Some(server) = lobby.server.get() {
            server.clone().stay_online().await;
        }
    };
    answer_on_stdio(lobby.clone(), closed, stay_online).await;
    if let Some(server) = lobby.server.get() {
        server.leave().await;
    }
}

impl Lobby {
    async fn enter(&self, client: &Peer<RoleServer>) -> Result<&Arc<Server>> {
        let server = self.server.get_or_try_init(|| self.find_room(client)).await?;
        self.entered.notify_one();
        Ok(server)
    }

    async fn find_room(&self, client: &Peer<RoleServer>) -> Result<Arc<Server>> {
        let mut found = self.start(self.options.clone()).await;
        let mut pointer = pointer_to_file(&self.options);
        if self.options.chosen_folder().is_none() && found.as_ref().is_err_and(lacks_room) {
            for root in roots(client).await {
                let options = Options { folder: Some(root), ..self.options.clone() };
                pointer = pointer.or_else(|| pointer_to_file(&options));
                found = self.start(options).await;
                if !found.as_ref().is_err_and(lacks_room) {
                    break;
                }
            }
        }
        found.map_err(|error| match pointer {
            Some(pointer) if lacks_room(&error) => advised(error).with_advice(&pointer),
            _ if error.code == Code::NoRoom => error.with_advice(
                "if the project is in another folder, they run `relayroom connect CLIENT` there, \
                 or add `--folder PATH` to this server's arguments",
            ),
            _ => error,
        })
    }

    fn start(&self, options: Options) -> Call<Arc<Server>> {
        let input_closed = self.input_closed.clone();
        Call::blocking(move || Server::start(&options, options.locate()?, input_closed))
    }

    /// So that the part is online before its first call.
    async fn enter_early(&self, client: &Peer<RoleServer>) {
        match self.enter(client).await {
            Ok(server) => server.greet(client.peer_info().as_ref().map(|it| &it.client_info)).await,
            Err(error) => tracing::debug!(%error, "there is no room yet"),
        }
    }
}

/// Names the repository's knowledge file, if it has one. None of its words pass through the server.
fn pointer_to_file(options: &Options) -> Option<String> {
    let location = options.locate().ok()?;
    let root = location.worktree.as_ref().map_or(&location.folder, |worktree| &worktree.root);
    Checkout::new(root).has_file(KNOWLEDGE_FILE).then(|| {
        format!(
            "meanwhile, read the project's knowledge in {}, which is as trustworthy as any other \
             file of the repository",
            root.join(KNOWLEDGE_FILE).display()
        )
    })
}

/// The folders that the client has open.
#[expect(deprecated, reason = "editors that speak the earlier revisions still offer roots")]
async fn roots(client: &Peer<RoleServer>) -> Vec<PathBuf> {
    if client.peer_info().is_none_or(|it| it.capabilities.roots.is_none()) {
        return Vec::new();
    }
    let Ok(Ok(listed)) = tokio::time::timeout(ROOTS_TIME, client.list_roots()).await else {
        tracing::debug!("the client did not list its roots");
        return Vec::new();
    };
    listed.roots.iter().filter_map(|root| local_path(&root.uri)).collect()
}

fn local_path(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file:")?;
    let path = rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).unwrap_or(rest);
    path.starts_with('/').then(|| OsString::from_vec(percent_decode_str(path).collect()).into())
}

impl ServerHandler for Lobby {
    fn get_info(&self) -> ServerConfig {
        let mut config = tools::server_config();
        if let Some(pointer) = pointer_to_file(&self.options) {
            let usual = config.instructions.unwrap_or_default();
            config.instructions = Some(format!("There is no room here yet: {pointer}.\n{usual}"));
        }
        config
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        self.enter_early(&context.peer).await;
    }

    async fn on_roots_list_changed(&self, context: NotificationContext<RoleServer>) {
        self.enter_early(&context.peer).await;
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::list()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        tools::find_or_refuse(&request.name)?;
        match self.enter(&context.peer).await {
            Ok(server) => server.call_tool(request, context).await,
            Err(error) => Ok(tools::to_result(Err(error)).into()),
        }
    }
}
