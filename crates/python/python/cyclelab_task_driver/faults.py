"""A mistake in a task's file that Python itself does not raise."""


class TaskFault(Exception):
    is_diagnostic = True

    def __init__(self, place: tuple[str, int], message: str, hint: str) -> None:
        super().__init__(message)
        self.code, self.hint, self.places = "task-fault", hint, [place]
