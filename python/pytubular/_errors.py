class TubularError(Exception):
    """A refusal or a failure of the program, in its own words. `code` is the API's, where a request was made."""

    def __init__(self, message: str, code: str | None = None) -> None:
        super().__init__(message)
        self.code = code
