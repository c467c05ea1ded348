def run(a, c):
    pass
