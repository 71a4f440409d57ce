"""A bare Fabric login that runs `true` on each host, and checks no host key."""

import sys

from fabric import Config, ThreadingGroup

config = Config(runtime_ssh_path="ssh_config", lazy=True)
config.load_ssh_config()
without_the_users_keys = {"allow_agent": False, "look_for_keys": False}
ThreadingGroup(*sys.argv[1:], config=config, connect_kwargs=without_the_users_keys).run(
    "true", in_stream=False
)
