import paddle
from paddle import nn


class Norm(nn.Layer):
    def __init__(self, width, eps=1e-2):
        super().__init__()
        self.eps = eps
        ones = nn.initializer.Constant(1.0)
        self.weight = self.create_parameter([width], default_initializer=ones)

    def forward(self, x):
        return x * paddle.rsqrt(x.pow(2).mean(-1, keepdim=True) + self.eps) * self.weight


class Average(nn.Layer):
    def __init__(self, width):
        super().__init__()
        self.register_buffer("mean", paddle.zeros([width]))
        self.steps = 0

    def forward(self, x):
        if self.training:
            self.mean = 0.9 * self.mean + 0.1 * x.detach().mean(0)
            self.steps += 1
        return x + self.steps


class Ramp(nn.Layer):
    def __init__(self, width):
        super().__init__()
        self.register_buffer("table", paddle.linspace(0, 1, width))

    def forward(self, x):
        return x + self.table


class Block(nn.Layer):
    def __init__(self, width, activation):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(width, width), nn.BatchNorm1D(width), activation)
        self.norm = Norm(width)

    def forward(self, x):
        return self.norm(self.layers(x))


class Network(nn.Layer):
    def __init__(self, width):
        super().__init__()
        self.blocks = nn.LayerList([Block(width, nn.Tanh()) for _ in range(2)])
        self.average, self.ramp = Average(width), Ramp(width)
        self.head = nn.Linear(width, 2)

    def forward(self, x):
        for block in self.blocks:
            x = block(x)
        return self.head(self.ramp(self.average(x)))
