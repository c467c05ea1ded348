version: 1
rules:
  - id: mine.relu
    function: [at::relu, at::gelu]
    params: &one [input]
    to: mine::$name($input)
    include: mine.h
    caveat: differs
    examples: [at::relu(x)]
  - {id: mine.check, macro: "MY_*", params: *one, unsupported: no, hint: drop it}
---
- id: mine.python
  python: torch.relu
  to: mine.relu
