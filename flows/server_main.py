"""The Prefect server's process. It ends when its standard input closes, so it never outlives a killed run."""

import sys
import threading

import uvicorn
from prefect.server.api.server import create_app


def main(port: int) -> None:
    app = create_app(ephemeral=True, final=True)
    server = uvicorn.Server(
        uvicorn.Config(app, host="127.0.0.1", port=port, log_level="error", timeout_graceful_shutdown=3)
    )

    def stop_with_parent() -> None:
        sys.stdin.read()
        server.should_exit = True

    threading.Thread(target=stop_with_parent, daemon=True).start()
    server.run()


if __name__ == "__main__":
    main(int(sys.argv[1]))
