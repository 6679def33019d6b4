import asyncio

from streamlit import net_util
from streamlit.web.server.server_util import is_url_from_allowed_origins

from cifeatures.dashboard.server import startup


def test_refusing_another_origin_asks_no_outside_service(monkeypatch):
    asked = []
    monkeypatch.setattr(net_util, "get_external_ip", lambda: asked.append("public address"))
    monkeypatch.setattr(net_util, "get_internal_ip", lambda: asked.append("local address"))
    monkeypatch.setattr(startup, "_warm_up", startup._IMPORTED.set)

    def n_lookups():
        asked.clear()
        assert not is_url_from_allowed_origins("http://elsewhere.invalid")  # only compared
        return len(asked)

    async def while_serving():
        async with startup.lifespan(None):
            return n_lookups()

    assert n_lookups() == 2
    assert asyncio.run(while_serving()) == 0
