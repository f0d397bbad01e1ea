"""The routes that serve photos and tag uploaded images.

They have their own concurrency limits and thread capacity, so that many image requests cannot block other routes.
"""

import os
from functools import partial
from typing import Annotated, Any, Literal

from anyio import CapacityLimiter, Semaphore, to_thread
from fastapi import APIRouter, Query, Request, Response
from starlette.requests import ClientDisconnect

from tagsmith.library.review.service import Review
from tagsmith.web.schemas import Tag

MAX_SIDE_PIXELS = {"small": 400, "large": 1600}
MAX_UPLOAD_BYTES = 256 << 20

_MAX_CONCURRENT_DECODES = min(4, os.cpu_count() or 1)
_MAX_CONCURRENT_UPLOADS = 2  # each is held in memory
_MAX_FILE_NAME_LENGTH = 1000
_STATUS_CLIENT_CLOSED_REQUEST = 499
_IMMUTABLE_CACHE_HEADERS = {"Cache-Control": "private, max-age=31536000, immutable"}

_OPENAPI_BINARY = {"schema": {"type": "string", "format": "binary"}}
_OPENAPI_JPEG_RESPONSES: dict[int | str, dict[str, Any]] = {200: {"content": {"image/jpeg": _OPENAPI_BINARY}}}
_OPENAPI_UPLOAD = {"requestBody": {"required": True, "content": {"application/octet-stream": _OPENAPI_BINARY}}}


def create_image_router(review: Review) -> APIRouter:
    """Create the routes that decode images."""
    router = APIRouter()
    decode_semaphore, upload_semaphore = Semaphore(_MAX_CONCURRENT_DECODES), Semaphore(_MAX_CONCURRENT_UPLOADS)
    thread_limiter = CapacityLimiter(_MAX_CONCURRENT_DECODES + _MAX_CONCURRENT_UPLOADS)

    @router.get("/photos/{id}/{size}.jpg", name="picture", response_class=Response, responses=_OPENAPI_JPEG_RESPONSES)
    async def get_image(id: str, size: Literal["small", "large"], request: Request) -> Response:
        """Return the photo as a JPEG whose longer side is 400 (`small`) or 1,600 (`large`) pixels."""
        async with decode_semaphore:
            if await request.is_disconnected():  # the page cancels queued requests for images outside the viewport
                return Response(status_code=_STATUS_CLIENT_CLOSED_REQUEST)
            jpeg = await to_thread.run_sync(review.picture, id, MAX_SIDE_PIXELS[size], limiter=thread_limiter)
        return Response(jpeg, media_type="image/jpeg", headers=_IMMUTABLE_CACHE_HEADERS)

    @router.post("/tag", name="tag", max_body_size=MAX_UPLOAD_BYTES, openapi_extra=_OPENAPI_UPLOAD)
    async def tag_upload(
        request: Request,
        name: Annotated[
            str, Query(max_length=_MAX_FILE_NAME_LENGTH, description="The file name. Required only for RAW files.")
        ] = "",
        top: Annotated[int | None, Query(ge=1, description="The exact number of words to return.")] = None,
        min_score: Annotated[float | None, Query(ge=0, le=1, description="The minimum probability.")] = None,
    ) -> list[Tag]:
        """Suggest words for the image file in the request body, of at most 256 MiB. The image is not stored."""
        async with upload_semaphore:
            try:
                content = await request.body()
            except ClientDisconnect:
                return []
            tag_image = partial(review.tag_image, content, name=name, top=top, min_score=min_score)
            return [Tag(word, score) for word, score in await to_thread.run_sync(tag_image, limiter=thread_limiter)]

    return router
