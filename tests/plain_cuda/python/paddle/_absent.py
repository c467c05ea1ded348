"""What the runtime names as it is imported, and the double does not have."""


class Absent:
    def __init__(self, name):
        self.__name__ = name

    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        return Absent(f"{self.__name__}.{name}")

    def __call__(self, *args, **kwargs):
        raise NotImplementedError(f"the double has no {self.__name__}")


def namespace(name, **members):
    found = Absent(name)
    vars(found).update(members)
    return found
