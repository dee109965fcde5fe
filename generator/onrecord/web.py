"""HTTP, with time-outs and size limits, and each failure as one line."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx

from onrecord.errors import OnrecordError, Problem

# A server that trickles bytes would never trip a time-out on waiting.
_SLOWEST_BYTES_A_SECOND = 1000


def shown(url: str | httpx.URL) -> str:
    """Without any password."""
    return str(httpx.URL(url).copy_with(userinfo=b""))


def parse_url(text: str) -> httpx.URL:
    try:
        url = httpx.URL(text)
        if url.scheme in ("http", "https") and url.host and "%" not in url.host and (url.port or 0) < 2**16:
            return url
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise OnrecordError(
        Problem("this is not a web address", "Write it like https://example.org/records/", text)
    )


def new_client(timeout: float) -> httpx.Client:
    try:
        return httpx.Client(timeout=timeout)
    except (ImportError, OSError, ValueError, httpx.InvalidURL) as error:
        remedy = "Check the variables ALL_PROXY, HTTPS_PROXY, HTTP_PROXY and SSL_CERT_FILE"
        raise OnrecordError(Problem(f"the network settings cannot be used ({error})", remedy)) from None


@contextmanager
def exchange(client: httpx.Client, method: str, url: httpx.URL, **request: Any) -> Iterator[httpx.Response]:
    """A reply whose body is still to be read. Redirects are left to the caller."""
    try:
        with client.stream(method, url, **request) as response:
            yield response
    except httpx.TimeoutException:
        cause, remedy = f"no answer came within {client.timeout.read:g} s", "Try again, or raise --timeout"
    except (httpx.RemoteProtocolError, httpx.ReadError, httpx.DecodingError):
        cause, remedy = "the reply was cut off or garbled", "Try again"
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        cause, remedy = f"the server cannot be reached ({error})", "Check the address"
    else:
        return
    raise OnrecordError(Problem(cause, remedy, shown(url))) from None


def body(response: httpx.Response, limit: int, timeout: float) -> Iterator[bytes]:
    place, received, start = shown(response.url), 0, time.monotonic()
    if response.status_code != httpx.codes.OK:
        cause = f"the server answered {response.status_code} {httpx.codes.get_reason_phrase(response.status_code)}"
        raise OnrecordError(Problem(cause.strip(), "Check the address", place))
    declared = response.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > limit:
        raise too_large(place, limit)
    for chunk in response.iter_bytes():
        if (received := received + len(chunk)) > limit:
            raise too_large(place, limit)
        if time.monotonic() - start > timeout + received / _SLOWEST_BYTES_A_SECOND:
            raise OnrecordError(Problem("the reply comes too slowly", "Try again, or raise --timeout", place))
        yield chunk


def too_large(place: str, limit: int) -> OnrecordError:
    return OnrecordError(
        Problem(f"this is over the limit of {limit:,} bytes", "Check that it is the right site", place)
    )
