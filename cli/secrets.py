"""The passwords and keys of a new installation."""

import secrets
from pathlib import Path


def generate(folder: Path, postgres: str, redis: str) -> None:
    """Write each secret that the folder lacks, a file each, for its owner's eyes only."""

    def keep(name: str, value: str) -> str:
        path, draft = folder / name, folder / f".{name}"
        if not path.exists():
            draft.touch(mode=0o600)
            draft.write_text(value)
            draft.rename(path)
        return path.read_text()

    folder.mkdir(parents=True, exist_ok=True)
    postgres_password = keep("postgres_password", secrets.token_hex(24))
    redis_password = keep("redis_password", secrets.token_hex(24))
    keep("redis.conf", f"requirepass {redis_password}\n")
    keep("contopic_database_url", f"postgresql://contopic:{postgres_password}@{postgres}/contopic")
    keep("contopic_redis_url", f"redis://:{redis_password}@{redis}")
    keep("contopic_write_keys", secrets.token_hex(24))
    keep("contopic_read_keys", secrets.token_hex(24))
