# /// script
# dependencies = ["fastmcp==4.2.12"]
# ///
from fastmcp import FastMCP

mcp = FastMCP("echo")


@mcp.tool(output_schema=None)
async def echo(text: str) -> str:
    return text


mcp.run(show_banner=False, log_level="ERROR")
