"""The ASGI application, which combines the static page, the API routes and access control."""

import mimetypes
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from fastapi.telemetry import TelemetryConfig

from tagsmith.errors import TagsmithError
from tagsmith.library.review.service import Review
from tagsmith.web.api import create_mutation_router, create_query_router
from tagsmith.web.guards import SameOriginMiddleware, create_token_dependency
from tagsmith.web.images import create_image_router
from tagsmith.web.responses import AsciiJSONResponse, handle_error
from tagsmith.web.schemas import Failure

MAX_JSON_BYTES = 16 << 20

_PAGE_DIRECTORY = Path(__file__).with_name("page")
# By default, an environment variable can enable telemetry, which would export queries and file names.
_DISABLED_TELEMETRY = TelemetryConfig(auto_configure=False, tracing=False, metrics=False, logs=False)


def create_app(review: Review, *, token: str | None = None) -> FastAPI:
    """Create the ASGI application that serves an open ``review``.

    Args:
        token: The bearer token that every API request must have. Without one, the application accepts only loopback
            host names, and the server must be bound to a loopback address.
    """
    # The Windows registry may map .js to text/plain, which browsers reject for modules.
    mimetypes.add_type("text/javascript", ".js")
    app = FastAPI(
        title="tagsmith",
        summary="Search photos, review their keywords, and tag an image.",
        version=version("tagsmith"),
        docs_url=None,  # Swagger UI and ReDoc load their scripts from a CDN
        redoc_url=None,
        default_response_class=AsciiJSONResponse,
        exception_handlers=dict.fromkeys((TagsmithError, RequestValidationError, OSError), handle_error),
        generate_unique_id_function=lambda route: route.name,
        max_body_size=MAX_JSON_BYTES,
        telemetry=_DISABLED_TELEMETRY,
    )
    app.add_middleware(SameOriginMiddleware, allow_any_host=bool(token))
    for router in create_query_router(review), create_mutation_router(review), create_image_router(review):
        app.include_router(
            router,
            prefix="/api",
            dependencies=[create_token_dependency(token)] if token else [],
            responses={
                "4XX": {"model": Failure, "description": "The request was rejected. `detail` states the cause."}
            },
        )
    app.mount("/page", StaticFiles(directory=_PAGE_DIRECTORY))

    @app.get("/", include_in_schema=False)
    async def get_index_page() -> FileResponse:
        return FileResponse(_PAGE_DIRECTORY / "index.html")

    return app
