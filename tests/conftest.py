import socket
import subprocess
import time

import pytest
import redis

from tests.programs import installed


class RedisServer:
    """A real redis-server on loopback, which a test may stop and start again."""

    def __init__(self, folder, *options):
        program = installed("redis-server")
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            self.port = free.getsockname()[1]
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.command = [
            program,
            "--bind",
            "127.0.0.1",
            "--port",
            str(self.port),
            "--dir",
            str(folder),
            *options,
        ]

    def start(self):
        self.process = subprocess.Popen(self.command, stdout=subprocess.DEVNULL)
        for _ in range(500):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return self
            time.sleep(0.01)
        raise TimeoutError("redis-server did not start")

    def stop(self):
        self.process.terminate()
        self.process.wait()


@pytest.fixture
def start_redis(tmp_path):
    servers = []

    def start(*options):
        servers.append(RedisServer(tmp_path, *options).start())
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture(scope="session")
def shared_redis(tmp_path_factory):
    server = RedisServer(tmp_path_factory.mktemp("redis"), "--save", "").start()
    yield server
    server.stop()


@pytest.fixture
def redis_url(shared_redis):
    with redis.Redis.from_url(shared_redis.url) as client:
        client.flushall()
    return shared_redis.url


@pytest.fixture(params=["lmdb", "redis"])
def store(request, tmp_path):
    """The location of an empty store of each kind."""
    return request.getfixturevalue("redis_url") if request.param == "redis" else str(tmp_path / "store")
