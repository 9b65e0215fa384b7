"""With a key file's path, writes a new service account key there. With a token too, prints its verified claims."""

import json
import sys
from pathlib import Path

from joserfc import jwt
from joserfc.jwk import RSAKey

match sys.argv[1:]:
    case [path]:
        account = {
            "type": "service_account",
            "project_id": "p",
            "client_email": "robot@p.example",
            "private_key_id": "1",
            "private_key": RSAKey.generate_key().as_pem(private=True).decode(),
        }
        Path(path).write_text(json.dumps(account))
    case [path, token]:
        key = RSAKey.import_key(json.loads(Path(path).read_text())["private_key"])
        print(json.dumps(jwt.decode(token, key).claims))
