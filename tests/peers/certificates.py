"""Writes a private authority and the certificates of a server and a client into the given folder."""

import sys
from pathlib import Path

import trustme

folder = Path(sys.argv[1])
authority = trustme.CA()
authority.cert_pem.write_to_path(folder / "ca.pem")
authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")

client = authority.issue_cert("analyst.example")
client.cert_chain_pems[0].write_to_path(folder / "client.pem")
client.private_key_pem.write_to_path(folder / "client.key")
client.private_key_and_cert_chain_pem.write_to_path(folder / "both.pem")
