"""Creating calls: their answer, and the Idempotency-Key that makes them safe to retry."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Header, Request
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from store.database import writing
from store.problems import Problem
from store.tables.jobs import AnswerRow, Status

A = TypeVar("A", bound=BaseModel)


class Accepted(BaseModel):
    """Something that a job makes. It can be used once its status is `succeeded`."""

    model_config = ConfigDict(from_attributes=True)

    id: str = Field(examples=["model_6579a3c1e42b07c1f09d2"])
    job_id: str = Field(examples=["job_6579a3c1e42c5e0a4b7713"])
    status: Status = Field(description="The status of the job.")


@dataclass(frozen=True)
class Creator:
    """One creating request."""

    key: str | None
    target: str

    def once(self, answer: type[A], content: BaseModel | str, create: Callable[[Session], Any]) -> A:
        """Answer with the row that `create` adds, or with what this key was answered before.

        `content` is the request's body, or a digest of it.
        """
        text = content if isinstance(content, str) else content.model_dump_json()
        fingerprint = hashlib.sha256(f"{self.target}\n{text}".encode()).hexdigest()
        try:
            return self._try(answer, fingerprint, create)
        except IntegrityError:  # A twin request committed first.
            return self._try(answer, fingerprint, create)

    def _try(self, answer: type[A], fingerprint: str, create: Callable[[Session], Any]) -> A:
        with writing() as session:
            if self.key and (earlier := session.get(AnswerRow, self.key)):
                if earlier.fingerprint != fingerprint:
                    raise Problem(
                        422, "This Idempotency-Key was used for a different request. Use a new key."
                    )
                return answer.model_validate(earlier.body)
            created = answer.model_validate(create(session))
            if self.key:
                session.add(
                    AnswerRow(key=self.key, fingerprint=fingerprint, body=created.model_dump(mode="json"))
                )
            return created


async def _creator(
    request: Request,
    idempotency_key: Annotated[
        str | None,
        Header(max_length=255, description="A retry with the same key, within a day, creates nothing twice."),
    ] = None,
) -> Creator:
    return Creator(idempotency_key, f"{request.url.path}?{request.url.query}")


Creation = Annotated[Creator, Depends(_creator)]
