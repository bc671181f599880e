"""A volunteer in a real browser, with a record of everything that the browser was sent."""

from playwright.sync_api import expect

# Chromium does not keep the bodies of event streams, so they are copied as the page reads them.
RECORD_FETCHES = """
window.fetched = "";
const original = window.fetch;
window.fetch = async (...request) => {
  const response = await original(...request);
  response.clone().body?.pipeThrough(new TextDecoderStream())
    .pipeTo(new WritableStream({ write: (text) => void (window.fetched += text) })).catch(() => {});
  return response;
};
"""


class Visitor:
    def __init__(self, context, url):
        self.page = context.new_page()
        self.page.add_init_script(RECORD_FETCHES)
        self.errors, self.requests, self._responses = [], [], []
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("response", lambda response: self._responses.append(response))
        document = self.page.goto(url)
        self._document = document.text() if document else ""

    def __getitem__(self, element_id):
        return self.page.locator("#prompt textarea" if element_id == "prompt" else f"#{element_id}")

    def agree(self):
        self["consent"].click()
        return self

    def send(self, prompt):
        self["prompt"].fill(prompt)
        self["prompt"].press("Enter")

    def ask(self, prompt="What is the capital of France?", seconds=20):
        self.send(prompt)
        expect(self["answer-a"]).to_contain_text(prompt)
        expect(self["vote-a"]).to_be_enabled(timeout=seconds * 1000)

    def open_tab(self, name):
        self.page.get_by_role("tab", name=name).click()

    def received(self):
        stored = self.page.evaluate("JSON.stringify([window.fetched, localStorage, sessionStorage])")
        headers = [(response.url, response.headers) for response in self._responses]
        return self._document + self.page.content() + stored + repr(headers) + repr(self.page.context.cookies())
