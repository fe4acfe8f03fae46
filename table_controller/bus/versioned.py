"""What every payload has in common."""

from pydantic import BaseModel, Field


class Payload(BaseModel):
    v: int = Field(1, description="The payload's version. Fields may be added within one.")

    def encode(self) -> bytes:
        return self.model_dump_json().encode()
