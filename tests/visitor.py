"""A scripted visitor, who speaks to the server as a browser does but draws nothing."""

import asyncio
import time
from contextlib import asynccontextmanager, suppress

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

PATIENCE_SECONDS = 180


@asynccontextmanager
async def visit(url, page=""):
    """Leaving the block closes the tab."""
    with requests.Session() as http:
        http.trust_env = False
        await asyncio.to_thread(http.get, f"{url}/_stcore/health")
        token = http.headers["X-Xsrftoken"] = http.cookies["_streamlit_xsrf"]
        async with (
            connect(
                f"{url.replace('http', 'ws', 1)}/_stcore/stream",
                origin=url,
                subprotocols=["streamlit", token],
                additional_headers={"Cookie": "; ".join(map("=".join, http.cookies.items()))},
                max_size=None,
                ping_interval=None,
                proxy=None,
            ) as socket,
            asyncio.TaskGroup() as tasks,
        ):
            visitor = Visitor(url, http, socket)
            listening = tasks.create_task(visitor.listen())
            try:
                await visitor.go_to(page)
                yield visitor
            finally:
                listening.cancel()
                visitor.stop_timers()


class Visitor:
    def __init__(self, url, http, socket):
        self.waits = []  # (what was done, seconds until the page was drawn anew)
        self.errors = []  # every exception or error message that was shown
        self.overhear = lambda message: None  # called with the bytes of each message
        self._url, self._http, self._socket = url, http, socket
        self._elements, self._timers = {}, {}
        self._page = self._session_id = ""
        self._n_begun = self._n_drawn = 0  # whole pages
        self._upload_urls, self._news = asyncio.Queue(), asyncio.Event()

    def sees(self, text):
        return any(
            text.encode() in element.SerializeToString() for element in self._elements.values()
        )

    async def wait_for(self, *texts):
        """Any one of them."""
        await self._until(lambda: self._n_drawn == self._n_begun and any(map(self.sees, texts)))

    async def go_to(self, page):
        await self._act(f"open /{page}", page_name=page)

    async def click(self, label, times=1):
        state = WidgetState(id=(await self._widget(label)).id, trigger_value=True)
        for _ in range(times - 1):
            await self._send_rerun(self._with(state))
        await self._act(f"click {label}", **self._with(state))

    async def set(self, label, **value):
        """`value` is a field of Streamlit's WidgetState, such as `double_value=3`."""
        state = WidgetState(id=(await self._widget(label)).id, **value)
        await self._act(f"set {label}", **self._with(state))

    async def upload(self, name, content, label="Upload a table"):
        request = {"request_id": name, "file_names": [name], "session_id": self._session_id}
        await self._socket.send(BackMsg(file_urls_request=request).SerializeToString())
        urls = await self._upload_urls.get()
        address, files = self._url + urls.upload_url, {name: (name, content)}
        (await asyncio.to_thread(self._http.put, address, files=files)).raise_for_status()
        about = {"name": name, "size": len(content), "file_id": urls.file_id, "file_urls": urls}
        await self.set(label, file_uploader_state_value={"uploaded_file_info": [about]})

    async def listen(self):
        async for raw in self._socket:
            self.overhear(raw)
            message = ForwardMsg.FromString(raw)
            match message.WhichOneof("type"):
                case "new_session" if not message.metadata.run.fragment_ids:
                    self._session_id = message.new_session.initialize.session_id
                    self._n_begun += 1
                    self._elements = {}
                    self.stop_timers()
                case "navigation":
                    self._page = message.navigation.page_script_hash
                case "delta" if message.delta.HasField("new_element"):
                    self._place(tuple(message.metadata.delta_path), message.delta.new_element)
                case "auto_rerun" if message.auto_rerun.fragment_id not in self._timers:
                    timer = asyncio.create_task(self._tick(message.auto_rerun))
                    self._timers[message.auto_rerun.fragment_id] = timer
                case "file_urls_response":
                    self._upload_urls.put_nowait(message.file_urls_response.file_urls[0])
                case "script_finished":
                    if message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY:
                        self._n_drawn = self._n_begun
                    self._news.set()

    def stop_timers(self):
        while self._timers:
            self._timers.popitem()[1].cancel()

    def _place(self, path, element):
        self._elements[path] = element
        if element.HasField("exception") or element.alert.format == element.alert.ERROR:
            self.errors.append(element.exception.message or element.alert.body)

    async def _widget(self, label):
        def matches():
            parts = (
                getattr(element, element.WhichOneof("type")) for element in self._elements.values()
            )
            return [part for part in parts if getattr(part, "label", None) == label]

        await self._until(matches)
        return matches()[0]

    def _with(self, state):
        return {"page_script_hash": self._page, "widget_states": {"widgets": [state]}}

    async def _act(self, what, **rerun):
        start, n_before = time.perf_counter(), self._n_begun
        await self._send_rerun(rerun)
        await self._until(lambda: self._n_drawn > n_before)
        self.waits.append((what, time.perf_counter() - start))

    async def _until(self, condition):
        async with asyncio.timeout(PATIENCE_SECONDS):
            while not condition():
                self._news.clear()
                await self._news.wait()

    async def _tick(self, timer):
        rerun = {"fragment_id": timer.fragment_id, "is_auto_rerun": True}
        with suppress(ConnectionClosed):
            while True:
                await asyncio.sleep(timer.interval)
                await self._send_rerun(rerun | {"page_script_hash": self._page})

    async def _send_rerun(self, rerun):
        await self._socket.send(BackMsg(rerun_script=rerun).SerializeToString())
