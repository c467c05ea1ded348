"""How a call of C++ becomes an operator of a graph. `graph.add` is the way in."""
