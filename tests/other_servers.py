"""Scripted servers with the habits of SGLang, LM Studio, Ollama and llama.cpp behind a proxy.

Their model is a chatty one: it gives a bare verdict or bare JSON only where the server holds it to that.
"""

import base64
import io
import json
import re
import time
from dataclasses import replace

from PIL import Image

from tests.scripted_server import Fail, Many, Say, ScriptedServer, Seen, _as_say, _Handler


def tokens_of(part):
    if part["type"] == "text":
        return len(part["text"]) // 4
    image = Image.open(io.BytesIO(base64.b64decode(part["image_url"]["url"].partition(",")[2])))
    return image.width * image.height // 1024


class OtherServer(ScriptedServer):
    """A server of no known kind, which ignores every field that is not OpenAI's."""

    owner = "someone"
    lists = ()
    """More fields of its entry in `/v1/models`."""
    refuses = ()
    overflow = "Bad request."
    honours_n = False
    has_logprobs = False
    has_json = False
    hybrid = False

    def __init__(self, script=None, **options):
        super().__init__(script, **options)
        self._http.RequestHandlerClass = _OtherHandler

    @property
    def probes(self):
        return [seen for seen in self.requests if seen.role == "probe"]

    def listing(self):
        return {"data": [{"id": self.model, "owned_by": self.owner, **dict(self.lists)}]}

    def pages(self):
        return {"/v1/models": self.listing()}

    def posts(self):
        return {"/v1/chat/completions": self.chat}

    def constraint(self, body):
        """The text of the choices or of the pattern that it enforces, if any."""

    def continues(self, body):
        return False

    def thinks(self, body):
        return self.hybrid and body.get("chat_template_kwargs", {}).get("enable_thinking", True)

    def read(self, seen):
        """How many tokens of the prompt it reads, or its refusal."""
        size = sum(map(tokens_of, seen.parts)) + 1
        return size if size < self.context else Fail(400, self.overflow)

    def chat(self, body, headers):
        self.requests.append(seen := Seen(body, headers, time.monotonic()))
        if refused := body.keys() & set(self.refuses):
            return Fail(400, f"Unsupported: {min(refused)}")
        if isinstance(read := self.read(seen), Fail):
            return read
        if isinstance(reply := self._probed(seen) if seen.role == "probe" else self._next_reply(seen), Fail):
            return reply
        replies = reply.replies if isinstance(reply, Many) else [reply]
        count = body.get("n", 1) if self.honours_n else 1
        said = [self._said(seen, replies[(body["seed"] + at) % len(replies)]) for at in range(count)]
        choices = [self._choice(seen, at, say) for at, say in enumerate(said)]
        ranks = self.has_logprobs and body.get("top_logprobs")  # As llama.cpp does.
        return {
            "choices": [choice if ranks else choice | {"logprobs": None} for choice in choices],
            "usage": {"prompt_tokens": read, "completion_tokens": sum(len(s.text.split()) for s in said)},
        }

    def _schema(self, body):
        return (
            body.get("response_format", {}).get("json_schema", {}).get("schema", {}) if self.has_json else {}
        )

    def _probed(self, seen):
        if "zebra" in f"{self.constraint(seen.body)} {self._schema(seen.body)}":
            return "zebra"
        return " 7, 8" if seen.continues and self.continues(seen.body) else "Sure"

    def _said(self, seen, reply):
        say, schema = _as_say(reply), self._schema(seen.body)
        if self.thinks(seen.body) and seen.max_tokens < 2000:
            return Say("", reasoning="Let me think", finish="length")
        if seen.continues and not self.continues(seen.body):
            return Say("Hello! How can I help?")
        if "enum" in schema:
            chances = {f'"{word}': p for word, p in (say.probabilities or {}).items()}
            return replace(say, text=json.dumps(say.text), probabilities=chances)
        if isinstance(reply, dict) and not schema:
            return Say(f"Here it is:\n```json\n{say.text}\n```")
        if re.fullmatch(r"[a-z+-]+", say.text) and not self.constraint(seen.body):
            return Say(f"**{say.text.title()}**. That is my view.")
        return say


class _OtherHandler(_Handler):
    def do_GET(self):
        self._send(self.server.scripted.pages().get(self.path, Fail(404, "Not found")))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = self.server.scripted.posts().get(self.path, lambda *_: Fail(404, "Not found"))
        self._send(answer(body, {name.lower(): value for name, value in self.headers.items()}))


class Strict(OtherServer):
    """It refuses all but the oldest fields."""

    refuses = (
        *(
            "n",
            "logprobs",
            "response_format",
            "top_k",
            "min_p",
            "chat_template_kwargs",
            "max_completion_tokens",
        ),
        *("structured_outputs", "regex", "grammar", "continue_final_message"),
    )


class SGLang(OtherServer):
    owner = "sglang"
    lists = (("max_model_len", 32768),)
    overflow = "The input is longer than the model's context length."
    honours_n = has_logprobs = has_json = hybrid = True

    def constraint(self, body):
        return body.get("regex")

    def continues(self, body):
        return body.get("continue_final_message")


class LMStudio(OtherServer):
    owner = "organization_owner"
    overflow = "The model is loaded with context length of only 4096 tokens."
    has_json = True

    def pages(self):
        loaded = {"data": [{"id": self.model, "loaded_context_length": self.context}]}
        return super().pages() | {"/api/v0/models": loaded}


class ProxiedLlamaCpp(OtherServer):
    owner = "openai"
    has_logprobs = has_json = hybrid = True
    refuses = ("n",)

    def __init__(self, script=None, **options):
        super().__init__(script, dialect="llamacpp", **options)  # It repeats a message that it continues.

    def constraint(self, body):
        return body.get("grammar")

    def continues(self, body):
        return True


class ProxiedOllama(OtherServer):
    """Only its OpenAI API is passed on. It drops a long prompt's earliest parts, and says nothing."""

    owner = "library"
    has_json = has_logprobs = hybrid = True

    def __init__(self, script=None, context=4096, **options):
        super().__init__(script, context=context, **options)
        self.cut = []

    def continues(self, body):
        return True

    def thinks(self, body):
        return self.hybrid and body.get("reasoning_effort") != "none"

    def read(self, seen):
        sizes = list(map(tokens_of, seen.parts))
        while sum(sizes) > self.context and len(sizes) > 1:
            del sizes[0]
        if len(sizes) < len(seen.parts):
            self.cut.append(seen)
        return sum(sizes) + 1


class Ollama(ProxiedOllama):
    """An old one, which cuts prompts even when it is asked not to."""

    digest = "a" * 64
    longest = 32768
    capabilities = ("completion", "vision", "thinking")

    def pages(self):
        entry = {"name": self.model, "digest": self.digest}
        loaded = [entry | {"context_length": self.context}] if self.requests else []
        return super().pages() | {"/api/tags": {"models": [entry]}, "/api/ps": {"models": loaded}}

    def posts(self):
        about = {"general.architecture": "x", "x.context_length": self.longest}
        shown = {"capabilities": self.capabilities, "model_info": about}
        return super().posts() | {"/api/chat": self.native_chat, "/api/show": lambda *_: shown}

    def native_chat(self, body, headers):
        options = body["options"]
        self.context = min(options["num_ctx"], self.longest)
        messages = [
            {
                "role": message["role"],
                "content": [
                    *(
                        {"type": "image_url", "image_url": {"url": f",{i}"}}
                        for i in message.get("images", [])
                    ),
                    {"type": "text", "text": message["content"]},
                ],
            }
            for message in body["messages"]
        ]
        usual = body | options | {"messages": messages, "max_tokens": options["num_predict"]}
        usual |= {} if body.get("think", True) else {"reasoning_effort": "none"}
        usual |= {"response_format": {"json_schema": {"schema": body["format"]}}} if "format" in body else {}
        if isinstance(reply := self.chat(usual, headers), Fail):
            return reply
        (choice,) = reply["choices"]
        return {
            "message": {
                "content": choice["message"]["content"],
                "thinking": choice["message"].get("reasoning"),
            },
            "done_reason": choice["finish_reason"],
            "logprobs": (choice["logprobs"] or {}).get("content"),
            "prompt_eval_count": reply["usage"]["prompt_tokens"],
            "eval_count": reply["usage"]["completion_tokens"],
        }


class OllamaWithAThinkingTag(Ollama):
    """As with `qwen3-vl`: a reply with no `</think>` in it is all filed as thinking, unless it continues one."""

    def native_chat(self, body, headers):
        reply = super().native_chat(body, headers)
        if not isinstance(reply, Fail) and body["messages"][-1]["role"] != "assistant":
            reply["message"] = {"content": "", "thinking": reply["message"]["content"]}
        return reply


class OllamaThatDelaysItsFormat(OllamaWithAThinkingTag):
    """As 0.24 does, it would apply `format` only once the thinking has ended."""

    has_json = False


KINDS = (
    OtherServer,
    Strict,
    SGLang,
    LMStudio,
    ProxiedLlamaCpp,
    ProxiedOllama,
    Ollama,
    OllamaThatDelaysItsFormat,
)
