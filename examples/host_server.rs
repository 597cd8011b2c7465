//! An MCP server of your own, with RelayRoom's tools beside its own. It speaks on stdio.
//!
//! `cargo run -p relayroom-examples --example host_server`

use relayroom_core::{AgentHandle, Room};
use relayroom_mcp::tools;
use rmcp::model::*;
use rmcp::{RoleServer, ServerHandler, ServiceExt, service::RequestContext};

struct Host {
    agent: AgentHandle,
}

impl ServerHandler for Host {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_instructions(tools::INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let mut all = tools::list();
        all.push(Tool::new(
            "host_version",
            "This host's version.",
            object(serde_json::json!({ "type": "object", "properties": {} })),
        ));
        Ok(ListToolsResult::with_all_items(all))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let result = match tools::find(&request.name) {
            Some(tool) => tools::to_result(
                tool.call(&self.agent, request.arguments.unwrap_or_default()).await,
            ),
            None if request.name == "host_version" => {
                CallToolResult::success(vec![ContentBlock::text("1.0")])
            }
            None => return Err(ErrorData::invalid_params("no such tool", None)),
        };
        Ok(result.into())
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let room = Room::in_memory();
    room.init("host").await?;
    let agent = room.project(None).await?.agent("main")?;
    Host { agent }.serve(rmcp::transport::stdio()).await?.waiting().await?;
    Ok(())
}
