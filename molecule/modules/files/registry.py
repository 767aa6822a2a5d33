"""Registries on loopback that have no image, and note who asked for what."""

import http.server
import ssl
import threading

PLAIN, LOCKED = (5001, 5002), 5003


class Handler(http.server.BaseHTTPRequestHandler):
    def do_HEAD(self):
        port, login = self.server.server_address[1], self.headers.get("Authorization", "")
        challenge = port == LOCKED and not login
        if not challenge:
            with open("/run/asked", "a") as log:
                print(port, self.path.partition("?")[0], login, file=log)
        self.send_response(401 if challenge else 404)
        self.send_header("WWW-Authenticate", 'Basic realm="lab"')
        self.send_header("Content-Length", "0")
        self.end_headers()

    do_GET = do_HEAD


for port in (*PLAIN, LOCKED):
    server = http.server.ThreadingHTTPServer(("127.0.0.1", port), Handler)
    if port == LOCKED:
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile="/etc/registry/client.pem")
        context.load_cert_chain("/etc/registry/server.pem", "/etc/registry/server.key")
        context.verify_mode = ssl.CERT_REQUIRED
        server.socket = context.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever).start()
threading.Event().wait()
