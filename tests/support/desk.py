"""An MCP server with one tool, which files a ticket."""

import json
import sys

TICKET = "mcp__desk__file_ticket"
SERVER = """
import json, sys
for line in sys.stdin:
    request = json.loads(line)
    results = {
        "initialize": {
            "protocolVersion": "2024-11-05",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "desk", "version": "1"},
        },
        "tools/list": {"tools": [{"name": "file_ticket", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": [{"type": "text", "text": "Filed as OPS-" + str(40 + 2)}]},
    }
    if "id" in request:
        result = results.get(request["method"], {})
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""


def add_desk(claude, project):
    """Gives each later session the server, and lets it use the tool without asking."""
    server = {"command": sys.executable, "args": [str(project.write("desk.py", SERVER))]}
    claude.args += ["--mcp-config", json.dumps({"mcpServers": {"desk": server}})]
    claude.tools += f",{TICKET}"
    claude.env["ENABLE_TOOL_SEARCH"] = "false"
