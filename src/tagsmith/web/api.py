"""The JSON routes, which wrap the methods of ``Review``.

A route's ``name`` is its OpenAPI operation id, and its docstring is the operation's description.
"""

from typing import Annotated

from fastapi import APIRouter, Query

from tagsmith.keywords.applications import APPLICATIONS
from tagsmith.library.review.schemas import Answer, Card, Detail, Page, Problem, Questions, Status, Suspect, WordReport
from tagsmith.library.review.service import Review
from tagsmith.web.schemas import Application, Outcome, Step, Unwriting, Writing

_MAX_RESULT_COUNT = 1000

Limit = Annotated[int, Query(ge=1, le=_MAX_RESULT_COUNT)]


def create_query_router(review: Review) -> APIRouter:
    """Create the routes that only read from ``review``."""
    router = APIRouter()

    @router.get("/status", name="status")
    def get_status() -> Status:
        """Return the library's counts and the current background activity. There are no scores until `ready`."""
        return review.status()

    @router.get("/photos", name="search")
    def search_photos(
        query: str = "",
        like: Annotated[str | None, Query(description="The id of a photo that the results should resemble.")] = None,
        untagged: bool = False,
        offset: Annotated[int, Query(ge=0)] = 0,
        limit: Limit = 200,
    ) -> Page:
        """Return one page of matching photos, best first. Without `query` or `like`, they are sorted by name."""
        return review.search(query, like=like, untagged=untagged, offset=offset, limit=limit)

    @router.get("/photos/{id}", name="photo")
    def get_photo(id: str) -> Detail:
        """Return a photo's keywords and decisions, and its suggestions with the example photos that support them."""
        return review.photo(id)

    @router.get("/candidates", name="candidates")
    def list_candidates(word: str, limit: Limit = 24) -> list[Card]:
        """List the highest-scoring photos that have no decision for `word`, which need not be in the vocabulary."""
        return review.candidates(word, limit=limit)

    @router.get("/questions", name="questions")
    def get_questions() -> Questions:
        """Return the words and photos for which decisions would be most informative."""
        return review.questions()

    @router.get("/words", name="words")
    def list_words() -> list[str]:
        """List all known words. `|` separates the levels of a hierarchical keyword."""
        return review.words()

    @router.get("/vocabulary", name="vocabulary")
    def list_word_reports() -> list[WordReport]:
        """List each word's example counts, and its estimated precision and recall."""
        return review.vocabulary()

    @router.get("/audit", name="audit")
    def audit_keywords(problem: Problem | None = None, top: Limit = 100) -> list[Suspect]:
        """List the keywords that are probably wrong or missing, highest score first."""
        return review.audit(problem=problem, top=top)

    @router.get("/applications", name="applications")
    def list_applications() -> list[Application]:
        """List the photo applications for which keywords can be written."""
        return [
            Application(name, application.advice, needs_embedding=application.only_embedded != "none")
            for name, application in APPLICATIONS.items()
        ]

    return router


def create_mutation_router(review: Review) -> APIRouter:
    """Create the routes that modify the decisions, the index or the user's files."""
    router = APIRouter()

    @router.post("/decisions", name="decide", status_code=204)
    def save_decisions(step: Step) -> None:
        """Save the answers as one undoable step. `accepted: null` deletes a decision."""
        review.decide(step.answers)

    @router.post("/undo", name="undo")
    def undo_step() -> list[Answer]:
        """Revert the last step, and return its answers."""
        return review.undo()

    @router.post("/refresh", name="refresh", status_code=204)
    def refresh_library() -> None:
        """Start a rescan of the library's directory in the background."""
        review.refresh()

    @router.post("/write", name="write")
    def write_keywords(options: Writing) -> Outcome:
        """Write keywords to the sidecars or photos, where photo software reads them."""
        result = review.write(
            app=options.app,
            embed=options.embed,
            plain=options.plain,
            suggestions=options.suggestions,
            dry_run=options.dry_run,
        )
        return Outcome.from_result(result, options.limit)

    @router.post("/unwrite", name="unwrite")
    def remove_suggestions(options: Unwriting) -> Outcome:
        """Remove the written suggestions from the sidecars and photos."""
        return Outcome.from_result(review.unwrite(dry_run=options.dry_run), options.limit)

    return router
