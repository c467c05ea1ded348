# Probability distributions.
version: 1
rules:
  - id: py.distributions.module
    python_module: torch.distributions
    to: opferry_runtime.distributions
    examples:
      - |
        import torch.distributions as D
        hasattr(D, "Normal")

  - id: py.distributions
    python:
      [torch.distributions.Distribution, torch.distributions.Normal, torch.distributions.Laplace,
       torch.distributions.Cauchy, torch.distributions.Gumbel, torch.distributions.Uniform,
       torch.distributions.Exponential, torch.distributions.LogNormal, torch.distributions.HalfNormal,
       torch.distributions.Gamma, torch.distributions.Chi2, torch.distributions.Beta,
       torch.distributions.Dirichlet, torch.distributions.StudentT, torch.distributions.Bernoulli,
       torch.distributions.Geometric, torch.distributions.Binomial, torch.distributions.Poisson,
       torch.distributions.Categorical, torch.distributions.OneHotCategorical,
       torch.distributions.OneHotCategoricalStraightThrough, torch.distributions.Multinomial,
       torch.distributions.MultivariateNormal, torch.distributions.Independent,
       torch.distributions.MixtureSameFamily, torch.distributions.TransformedDistribution,
       torch.distributions.normal.Normal, torch.distributions.categorical.Categorical,
       torch.distributions.bernoulli.Bernoulli, torch.distributions.uniform.Uniform,
       torch.distributions.beta.Beta, torch.distributions.gamma.Gamma,
       torch.distributions.dirichlet.Dirichlet,
       torch.distributions.multivariate_normal.MultivariateNormal,
       torch.distributions.independent.Independent, torch.distributions.distribution.Distribution,
       torch.distributions.transformed_distribution.TransformedDistribution]
    to: opferry_runtime.distributions.$name
    examples:
      - |
        import torch.distributions as D
        loc, scale, share = ad, ad * ad + 0.5, xd.sigmoid()
        def facts(d, value):
            wide = d.expand((2, 3, 4))
            shapes = wide.batch_shape, wide.sample((5,)).shape, wide.rsample().requires_grad
            moments = d.mean, d.mode, d.variance, d.stddev
            return shapes, moments, d.entropy(), wide.log_prob(value), d.cdf(value), d.icdf(share)
        [
            facts(D.Normal(loc=loc, scale=scale, validate_args=True), xd),
            facts(D.Laplace(loc=loc, scale=scale, validate_args=True), xd),
            facts(D.Cauchy(loc=loc, scale=scale, validate_args=True), xd),
            facts(D.Gumbel(loc=loc, scale=scale + 1, validate_args=True), xd),
            facts(D.Exponential(rate=scale, validate_args=True), share),
            facts(D.LogNormal(loc=loc, scale=scale / 4, validate_args=True), share),
            facts(D.HalfNormal(scale=scale, validate_args=True), share),
        ]
      - |
        d = torch.distributions.Uniform(low=a - 1, high=a + pos, validate_args=False)
        d.mean, d.stddev, d.entropy(), d.log_prob(y).detach(), d.cdf(y), d.icdf(pos / 2), d.rsample().shape
      - |
        import torch.distributions as D
        big, other, share = a.double() ** 2 + 2.5, pos.double(), xd.sigmoid()
        def facts(d, value):
            shapes = d.event_shape, d.expand((2, *d.batch_shape)).sample((5,)).shape
            return shapes, d.mean, d.mode, d.variance, d.entropy(), d.log_prob(value)
        [
            facts(D.Gamma(concentration=big, rate=other, validate_args=True), share),
            facts(D.Chi2(df=big, validate_args=True), share),
            facts(D.Beta(concentration1=big, concentration0=other + 1, validate_args=True), share),
            facts(D.Dirichlet(concentration=big, validate_args=True), xd.softmax(-1)),
            facts(D.StudentT(df=big, loc=ad, scale=other, validate_args=True), xd),
            D.Gamma(other, 2).cdf(share),
            D.Dirichlet(other / 4).mode,
        ]
      - |
        import torch.distributions as D
        hits, chance = mask.double(), ad.sigmoid()
        def facts(d, value):
            drawn = d.expand((2, *d.batch_shape)).sample((5,))
            shapes = d.event_shape, drawn.shape, drawn.dtype, drawn.requires_grad
            listed = d.enumerate_support() if d.has_enumerate_support else None
            return shapes, d.mean, d.variance, d.probs, d.logits, d.entropy(), d.log_prob(value), listed
        marked = torch.nn.functional.one_hot(idx, 4).double()
        poisson = D.Poisson(rate=chance * 4, validate_args=True)
        [
            facts(D.Bernoulli(probs=chance, validate_args=True), hits),
            facts(D.Bernoulli(logits=ad), hits),
            facts(D.Geometric(probs=chance, validate_args=True), hits * 3),
            facts(D.Geometric(logits=ad), hits),
            facts(D.Binomial(total_count=3, probs=chance, validate_args=True), hits * 2),
            facts(D.Binomial(2, logits=ad), hits),
            facts(D.Categorical(probs=chance, validate_args=True), picks.T),
            facts(D.Categorical(logits=ad), l0),
            facts(D.OneHotCategorical(probs=chance, validate_args=True), marked),
            facts(D.OneHotCategorical(logits=ad), marked),
            facts(D.OneHotCategoricalStraightThrough(probs=chance, logits=None, validate_args=True), marked),
            facts(D.Multinomial(total_count=4, probs=chance, logits=None, validate_args=True), hits)[3:7:3],
            (poisson.mean, poisson.mode, poisson.log_prob(hits * 2), poisson.sample((2,)).shape),
            (D.Bernoulli(logits=x).mode, D.Categorical(logits=x).mode, D.OneHotCategorical(pos).mode),
        ]
      - |
        scores = torch.tensor([1.0, float("-inf"), -100.0])
        never = torch.distributions.Categorical(logits=scores)
        never.entropy(), never.log_prob(torch.arange(3)), never.sample((9,))
      - |
        import torch.distributions as D
        factor = ad[:, :3].tril(-1) + torch.diag(ad[:, 3].exp())
        matrix = factor @ factor.T
        def facts(d):
            shapes = d.batch_shape, d.expand((2, 4)).rsample((5,)).shape
            return shapes, d.variance, d.entropy(), d.log_prob(xd.T), d.scale_tril, d.precision_matrix
        [
            facts(D.MultivariateNormal(loc=ad.T, covariance_matrix=matrix, validate_args=True)),
            facts(D.MultivariateNormal(ad.T, precision_matrix=matrix)),
            facts(D.MultivariateNormal(ad.T, scale_tril=factor)),
        ]
      - |
        import torch.distributions as D
        normal = D.Normal(a, pos)
        joint = D.Independent(base_distribution=normal, reinterpreted_batch_ndims=1, validate_args=True)
        def facts(d, value):
            shapes = d.batch_shape, d.event_shape, d.expand((2, *d.batch_shape)).sample((5,)).shape
            return shapes, d.mean, d.variance, d.log_prob(value)
        mixed = D.MixtureSameFamily(
            mixture_distribution=D.Categorical(logits=b), component_distribution=normal, validate_args=True
        )
        vectors = D.MixtureSameFamily(D.Categorical(pos[:, 0]), joint)
        facts(joint, y), joint.entropy(), facts(mixed, y[:, 0]), mixed.cdf(f0), facts(vectors, y)
      - |
        import torch.distributions as D  # Samples have the right moments, and pass on gradients.
        p = torch.tensor([0.7, 3.0], requires_grad=True)
        def agrees(d):
            drawn = (d.rsample if d.has_rsample else d.sample)((20000,))
            pairs = [(drawn.mean(0), d.mean), (drawn.std(0), d.stddev)]
            if d.has_rsample:
                first = [each.reshape(-1)[0] for each in pairs[0]]
                pairs.append([torch.autograd.grad(e, p, retain_graph=True)[0] for e in first])
            return [torch.allclose(got, wanted, 0.1, 0.05) for got, wanted in pairs]
        torch.manual_seed(0)
        kinds = [
            D.Normal(p, p), D.Laplace(p, p), D.Gumbel(p, p), D.Uniform(p, p * 2), D.Exponential(p),
            D.HalfNormal(p), D.Gamma(p, 2.0), D.Beta(p, 2.0), D.Dirichlet(p), D.StudentT(9.0, p, p),
            D.Bernoulli(logits=p), D.Geometric(p / 4), D.Binomial(5, p / 4), D.Poisson(p),
            D.OneHotCategorical(p), D.Multinomial(5, p), D.OneHotCategoricalStraightThrough(p),
            D.MultivariateNormal(p, torch.diag(p) + 0.5),
            D.MixtureSameFamily(D.Categorical(p), D.Normal(p, 1.0)),
        ]
        [agrees(each) for each in kinds], D.Normal(p, 1).sample().requires_grad
      - |
        from torch.distributions.bernoulli import Bernoulli
        from torch.distributions.beta import Beta
        from torch.distributions.categorical import Categorical
        from torch.distributions.dirichlet import Dirichlet
        from torch.distributions.distribution import Distribution
        from torch.distributions.gamma import Gamma
        from torch.distributions.independent import Independent
        from torch.distributions.multivariate_normal import MultivariateNormal
        from torch.distributions.normal import Normal
        from torch.distributions.transformed_distribution import TransformedDistribution
        from torch.distributions.uniform import Uniform
        normal = Normal(loc=x, scale=2, validate_args=None)
        kinds = [
            Bernoulli(probs=0.25, logits=None, validate_args=None),
            Beta(concentration1=2, concentration0=3.0, validate_args=None),
            Categorical(probs=None, logits=x, validate_args=None),
            Dirichlet(concentration=pos.double(), validate_args=None),
            Gamma(concentration=2.0, rate=pos, validate_args=None),
            Independent(base_distribution=normal, reinterpreted_batch_ndims=2, validate_args=None),
            MultivariateNormal(loc=v, covariance_matrix=torch.eye(4), precision_matrix=None, scale_tril=None),
            Uniform(low=0, high=2, validate_args=None),
        ]
        same = TransformedDistribution(base_distribution=normal, transforms=[], validate_args=None)
        bare = torch.distributions.Distribution(batch_shape=x.shape, event_shape=v.shape, validate_args=False)
        [each.entropy() for each in kinds], same.log_prob(y), isinstance(bare, Distribution), repr(normal)
      - "torch.distributions.Normal(x, y)"
      - "torch.distributions.Poisson(pos).log_prob(pos)"

  - id: py.distributions.transforms
    python:
      [torch.distributions.Transform, torch.distributions.AffineTransform,
       torch.distributions.ComposeTransform, torch.distributions.ExpTransform,
       torch.distributions.SigmoidTransform, torch.distributions.TanhTransform,
       torch.distributions.transforms.Transform, torch.distributions.transforms.AffineTransform,
       torch.distributions.transforms.ComposeTransform, torch.distributions.transforms.ExpTransform,
       torch.distributions.transforms.SigmoidTransform, torch.distributions.transforms.TanhTransform]
    to: opferry_runtime.distributions.transforms.$name
    examples:
      - |
        import torch.distributions as D
        def facts(transforms, value):
            d = D.TransformedDistribution(
                base_distribution=D.Normal(ad[0], 2), transforms=transforms, validate_args=True
            )
            below = None if d.event_shape else d.cdf(value)
            return d.batch_shape, d.event_shape, d.log_prob(value), below, d.rsample((2,)).shape
        share, affine = xd.sigmoid(), D.AffineTransform(loc=ad, scale=-2.0, event_dim=0, cache_size=0)
        [
            facts([affine, D.TanhTransform(cache_size=1)], share),
            facts(D.ComposeTransform(parts=[D.SigmoidTransform(cache_size=0), affine], cache_size=0), ad - share),
            facts([D.ExpTransform(cache_size=0), D.AffineTransform(0, pos.double(), 1)], share),
            facts([D.SigmoidTransform(), D.ExpTransform().inv], -share),
            isinstance(affine, D.Transform),
        ]
      - |
        from torch.distributions import transforms as t
        parts = [t.ExpTransform(cache_size=0), t.SigmoidTransform(cache_size=0), t.TanhTransform(cache_size=1)]
        whole = t.ComposeTransform(parts=[*parts, t.AffineTransform(loc=1, scale=2, event_dim=1, cache_size=0)])
        saturated = parts[2].inv(parts[2](x * 100))
        whole(a), whole.log_abs_det_jacobian(a, whole(a)), saturated, isinstance(whole, t.Transform)

  - id: py.distributions.divergence
    python:
      [torch.distributions.kl_divergence, torch.distributions.register_kl,
       torch.distributions.kl.kl_divergence, torch.distributions.kl.register_kl]
    to: opferry_runtime.distributions.$name
    caveat: it has formulas for two members of the same family, and raises for other pairs
    hint: add a pair with register_kl
    examples:
      - |
        import torch.distributions as D
        makers = [
            lambda t: D.Normal(t, t.exp()), lambda t: D.Laplace(t, t.exp()), lambda t: D.HalfNormal(t.exp()),
            lambda t: D.LogNormal(t, t.exp()), lambda t: D.Exponential(t.exp()), lambda t: D.Poisson(t.exp()),
            lambda t: D.Gamma(t.exp(), t * t), lambda t: D.Beta(t.exp(), t * t), lambda t: D.Dirichlet(t.exp()),
            lambda t: D.Bernoulli(logits=t), lambda t: D.Categorical(logits=t),
            lambda t: D.OneHotCategorical(t.exp()), lambda t: D.Independent(D.Normal(t, 1), 1),
            lambda t: D.MultivariateNormal(t, torch.diag_embed(t.exp()) + 0.25),
        ]
        edges = D.Categorical(mask.float() + torch.eye(3, 4)), D.Categorical(pos)
        spans = D.kl_divergence(D.Uniform(-pos, pos), D.Uniform(-1.0, 1.0))
        [D.kl_divergence(p=m(a.double()), q=m(xd)) for m in makers], spans, D.kl_divergence(*edges), D.kl_divergence(*edges[::-1])
      - |
        from torch.distributions import Normal, kl, register_kl
        class Own(Normal):
            pass
        register_kl(type_p=Own, type_q=Own)(lambda p, q: p.loc)
        kl.register_kl(type_p=Normal, type_q=Own)(lambda p, q: q.loc)
        [kl.kl_divergence(p=first(x, 1), q=second(y, 1)) for first in (Own, Normal) for second in (Own, Normal)]

  - id: py.distributions.constraints
    python:
      [torch.distributions.constraints.Constraint, torch.distributions.constraints.real,
       torch.distributions.constraints.real_vector, torch.distributions.constraints.positive,
       torch.distributions.constraints.nonnegative, torch.distributions.constraints.unit_interval,
       torch.distributions.constraints.boolean, torch.distributions.constraints.nonnegative_integer,
       torch.distributions.constraints.positive_integer, torch.distributions.constraints.simplex,
       torch.distributions.constraints.one_hot, torch.distributions.constraints.lower_cholesky,
       torch.distributions.constraints.positive_definite,
       torch.distributions.constraints.greater_than, torch.distributions.constraints.greater_than_eq,
       torch.distributions.constraints.less_than, torch.distributions.constraints.interval,
       torch.distributions.constraints.half_open_interval,
       torch.distributions.constraints.integer_interval, torch.distributions.constraints.independent]
    to: opferry_runtime.distributions.constraints.$name
    examples:
      - |
        from torch.distributions import constraints as c
        sets = [
            c.real, c.real_vector, c.positive, c.nonnegative, c.unit_interval, c.boolean, c.simplex,
            c.nonnegative_integer, c.positive_integer, c.one_hot, c.lower_cholesky, c.positive_definite,
            c.greater_than(lower_bound=1), c.greater_than_eq(lower_bound=1), c.less_than(upper_bound=1),
            c.interval(lower_bound=0, upper_bound=1), c.half_open_interval(lower_bound=0, upper_bound=1),
            c.integer_interval(lower_bound=1, upper_bound=2),
            c.independent(base_constraint=c.positive, reinterpreted_batch_ndims=2),
        ]
        values = torch.stack([torch.eye(3), ties[:, :3], x[:, :3]])
        [(e.check(values), e.event_dim, e.is_discrete, isinstance(e, c.Constraint)) for e in sets]

  - id: py.distributions.helpers
    python:
      [torch.distributions.utils.broadcast_all, torch.distributions.utils.clamp_probs,
       torch.distributions.utils.logits_to_probs, torch.distributions.utils.probs_to_logits]
    to: opferry_runtime.distributions.utils.$name
    examples:
      - |
        from torch.distributions import utils
        probs = utils.logits_to_probs(logits=a, is_binary=True)
        logits = utils.probs_to_logits(probs=probs, is_binary=True)
        utils.broadcast_all(a, 2, v), utils.clamp_probs(probs=b), logits, utils.logits_to_probs(a)

  - id: py.distributions.other
    python: torch.distributions.*
    unsupported: the runtime's distributions do not have this
    hint: write it as a subclass of Distribution
    examples: ["torch.distributions.Wishart"]
