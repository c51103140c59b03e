"""Hashes in hex. hashlib is imported late: it loads OpenSSL, which takes 4 MB."""


def sha256(content: bytes) -> str:
    import hashlib

    return hashlib.sha256(content).hexdigest()


def blake2b(content: bytes, size: int) -> str:
    import hashlib

    return hashlib.blake2b(content, digest_size=size).hexdigest()
