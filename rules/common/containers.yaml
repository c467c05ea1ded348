# SmallVector, and List where it is only a container.
version: 1
rules:
  - id: small_vector.type
    type: [at::SmallVector, at::SmallVectorImpl, at::DimVector]
    to: opferry::$name
    include: opferry/containers.h
    examples:
      - "{ at::DimVector shape(cube.sizes()); shape.back() = 1; return at::ones(shape); }"
      - |
        {
          c10::SmallVector<at::Tensor, 4> parts{x, v};
          const c10::SmallVectorImpl<at::Tensor>& any = parts;
          return at::TensorList(any).vec();
        }

  - id: small_vector.members
    constructor: at::SmallVector
    method:
      - at::SmallVectorImpl::append
      - at::SmallVectorImpl::assign
      - at::SmallVectorImpl::at
      - at::SmallVectorImpl::back
      - at::SmallVectorImpl::begin
      - at::SmallVectorImpl::clear
      - at::SmallVectorImpl::data
      - at::SmallVectorImpl::emplace_back
      - at::SmallVectorImpl::empty
      - at::SmallVectorImpl::end
      - at::SmallVectorImpl::erase
      - at::SmallVectorImpl::front
      - at::SmallVectorImpl::insert
      - at::SmallVectorImpl::pop_back
      - at::SmallVectorImpl::pop_back_val
      - at::SmallVectorImpl::push_back
      - at::SmallVectorImpl::rbegin
      - at::SmallVectorImpl::rend
      - at::SmallVectorImpl::reserve
      - at::SmallVectorImpl::resize
      - at::SmallVectorImpl::size
    operator:
      - at::SmallVectorImpl::operator[]
      - at::SmallVectorImpl::operator==
      - at::SmallVectorImpl::operator!=
    keep: true
    examples:
      - |
        {
          at::DimVector a(2, 7), b;
          a.reserve(9);
          a.push_back(1);
          a.append(x.sizes().begin(), x.sizes().end());
          a.append(2, 5);
          a.insert(a.begin() + 1, 8);
          a.erase(a.end() - 1);
          a[0] = a.pop_back_val();
          b = cube.sizes();
          b.resize(4);
          return std::make_tuple(a, b, a.size(), a.empty(), a == b, *b.data(), *a.rbegin());
        }

  - id: list.type
    type: at::List
    to: opferry::List
    include: opferry/containers.h
    examples:
      - |
        {
          c10::List<std::optional<at::Tensor>> indices;
          indices.push_back(idx.slice(0, 1));
          return indices.get(0);
        }

  - id: list.members
    constructor: at::List
    method:
      - at::List::append
      - at::List::begin
      - at::List::clear
      - at::List::copy
      - at::List::emplace_back
      - at::List::empty
      - at::List::end
      - at::List::erase
      - at::List::get
      - at::List::insert
      - at::List::pop_back
      - at::List::push_back
      - at::List::reserve
      - at::List::resize
      - at::List::set
      - at::List::size
      - at::List::vec
    operator:
      - at::List::operator[]
      - at::impl::ListElementReference::operator=
      - at::impl::ListIterator::*
    conversion: at::impl::ListElementReference
    keep: true
    examples:
      - |
        {
          c10::List<int64_t> a(x.sizes());
          const auto same = a, other = a.copy();
          same.push_back(5);
          a.set(0, 9);
          a[1] = 2;
          int64_t total = a[2];
          for (const int64_t value : other) total += value;
          return std::make_tuple(a.vec(), same.get(0), a.size(), a.empty(), total);
        }
      - |
        {
          c10::List<double> a({1.5, 2.5});
          a.append(a.copy());
          a.insert(a.begin() + 1, 7.0);
          a.erase(a.begin());
          a.resize(6, 9.0);
          a.erase(a.end() - 3, a.end() - 1);
          return a.vec();
        }
      - c10::List<int64_t>().get(0)

  - id: dict.type
    type: at::Dict
    to: opferry::Dict
    include: opferry/dict.h
    examples:
      - "{ const c10::Dict<std::string, at::Tensor> none; return none.empty(); }"

  - id: dict.members
    constructor: at::Dict
    method:
      - at::Dict::at
      - at::Dict::begin
      - at::Dict::contains
      - at::Dict::empty
      - at::Dict::end
      - at::Dict::find
      - at::Dict::insert
      - at::Dict::insert_or_assign
      - at::Dict::size
      - at::impl::DictEntryRef::key
      - at::impl::DictEntryRef::value
    operator:
      - at::impl::DictIterator::operator!=
      - at::impl::DictIterator::operator==
      - at::impl::DictIterator::operator++
      - at::impl::DictIterator::operator*
      - at::impl::DictIterator::operator->
    keep: true
    examples:
      - |
        {
          c10::Dict<std::string, int64_t> counts;
          const auto same = counts;
          same.insert("b", 1);
          counts.insert("a", 2);
          const bool is_new = counts.insert("b", 3).second;
          counts.insert_or_assign("a", 4);
          std::string order;
          for (const auto& entry : counts) order += entry.key() + std::to_string(entry.value());
          return std::make_tuple(order, is_new, same.size(), same.at("a"), same.contains("c"),
                                 same.find("c") == same.end(), int64_t{same.begin()->value()});
        }
      - c10::Dict<int64_t, double>().at(1)
