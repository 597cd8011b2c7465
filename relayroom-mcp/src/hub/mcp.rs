//! The tools over stateless Streamable HTTP.

use super::visit::Visit;
use crate::{machine::clients::roster_name, tools};
use axum::http::request::Parts;
use rmcp::model::*;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{RoleServer, ServerHandler, service::RequestContext};

pub(super) fn service() -> StreamableHttpService<Server, NeverSessionManager> {
    // The gate has checked the host and the origin, for every route alike.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .disable_allowed_hosts();
    StreamableHttpService::new(|| Ok(Server), Default::default(), config)
}

pub(super) struct Server;

/// The visit that the gate admitted, now shown as online.
async fn greet(
    context: &RequestContext<RoleServer>,
    client: Option<&Implementation>,
) -> Result<Visit, ErrorData> {
    let visit = context
        .extensions
        .get::<Parts>()
        .and_then(|head| head.extensions.get::<Option<Visit>>()?.clone());
    let visit = visit
        .ok_or_else(|| ErrorData::internal_error("the request did not pass the gate", None))?;
    visit.show_online(client.or(context.meta.client_info().as_ref()).map(roster_name)).await;
    Ok(visit)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        tools::server_config()
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<InitializeResult, ErrorData> {
        greet(&context, Some(&request.client_info)).await?;
        self.negotiate_initialize(&request)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        greet(&context, None).await?;
        Ok(ListToolsResult::with_all_items(tools::list()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (tool, visit) = (tools::find_or_refuse(&request.name)?, greet(&context, None).await?);
        let call = visit.call_tool(&context.id, tool, request.arguments.unwrap_or_default());
        Ok(tools::to_result(tools::unless_canceled(call, &context).await).into())
    }
}
