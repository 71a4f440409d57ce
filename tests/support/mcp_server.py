"""The least MCP server, on stdio: it has the tools `query` and `drop`, which do nothing."""

import json
import sys

RESULTS = {
    "initialize": {
        "protocolVersion": "2024-11-05",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "lab", "version": "1"},
    },
    "tools/list": {
        "tools": [{"name": name, "inputSchema": {"type": "object"}} for name in ("query", "drop")]
    },
    "tools/call": {"content": [{"type": "text", "text": "done"}]},
}

for line in sys.stdin:
    if "id" in (request := json.loads(line)):
        result = RESULTS.get(request["method"], {})
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
