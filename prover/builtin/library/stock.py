"""Small lemmas that Lean's library lacks. One is written into a proof only if that uses it."""

from dataclasses import dataclass
from itertools import permutations

from prover.search.proof import Helper, Lemma


@dataclass(frozen=True)
class Stock:
    helper: Helper
    needs: frozenset[str]
    gives: frozenset[str]
    """Symbols that rewriting with it brings in."""
    modifier: str


def _stock(theorem: str, *, needs: str, gives: str = "", modifier: str = "") -> Stock:
    statement, _, script = theorem.partition(" := by\n")
    name, _, signature = statement.partition(" ")
    lines = "\n".join(line.removeprefix("  ") for line in script.splitlines())
    helper = Helper(Lemma(name, signature), lines)
    return Stock(helper, frozenset(needs.split()), frozenset(gives.split()), modifier)


def _range(kind: str, ends: str, notation: str, elements: str) -> Stock:
    return _stock(
        f"""forIn_{kind.lower()} {{β : Type _}} ({ends} : Nat) (init : β)
    (f : Nat → β → Id (ForInStep β)) :
    forIn ({notation}) init f = forIn ({elements}) init f := by
  rw [show {elements} = ({notation}).toList by apply List.ext_getElem <;> simp]
  exact Std.{kind}.forIn'_eq_forIn'_toList""",
        needs=f"ForIn.forIn/Std.{kind}",
        gives="ForIn.forIn/List",
    )


def _cased(change: str, test: str, sign: str) -> Stock:
    return _stock(
        f"""toNat_{change} (c : Char) :
    c.{change}.toNat = if c.{test} then c.toNat {sign} 32 else c.toNat := by
  simp only [Char.{change}, Char.{test}, Char.toNat, apply_dite Char.val]
  simp [UInt32.le_iff_toNat_le, apply_ite UInt32.toNat, -Char.toNat_val]
  grind""",
        needs=f"Char.{change}",
        gives=f"Char.{test}",
    )


def _halved(type: str) -> Stock:
    return _stock(
        f"""pow_halve (b : {type}) (e : Nat) :
    b ^ e = if e % 2 = 0 then (b * b) ^ (e / 2) else b * (b * b) ^ (e / 2) := by
  conv => lhs; rw [← Nat.div_add_mod e 2, {type}.pow_add, {type}.pow_mul]
  rcases Nat.mod_two_eq_zero_or_one e with h | h <;> simp [h] <;> grind""",
        needs=f"HPow.hPow/{type}",
    )


# A `for` loop that keeps nothing but what it may return is a search.
_SEARCHES = [
    *(
        _stock(
            f"""for_{name} {{α : Type _}} {{β : Type _}} (xs : List α) (p : α → Prop)
    [DecidablePred p] (f : α → β) : forIn (m := Id) xs (none, ()) (fun x _ =>
      pure (if p x then {first} else {second})) =
    pure ((xs.find? fun x => {test}).map f, ()) := by
  induction xs with
  | nil => rfl
  | cons x xs ih => by_cases h : p x <;> simp [h, ih]""",
            needs="ForInStep.done Break.runK.match_1",
            gives="List.find? Option.map",
        )
        for name, test, (first, second) in zip(
            ("until", "while"),
            ("p x", "¬p x"),
            permutations((".done (some (f x), ())", ".yield (none, ())")),
            strict=True,
        )
    ),
    _stock(
        """for_findSome {α : Type _} {β : Type _} (xs : List α) (f : α → Option β) :
    forIn (m := Id) xs (none, ()) (fun x _ => Break.runK (f x)
      (fun _ => pure (.yield (none, ()))) fun r => pure (.done (some r, ()))) =
    pure (xs.findSome? f, ()) := by
  induction xs with
  | nil => rfl
  | cons x xs ih => cases h : f x <;> simp [h, ih, Break.runK]""",
        needs="ForInStep.done Break.runK.match_1",
    ),
    _stock(
        """run_return {α : Type _} {β : Type _} (o : Option α) (a : α → Id β) (b : Id β) :
    Id.run (Break.runK o (fun _ => b) a) = o.elim b.run fun r => (a r).run := by
  cases o <;> rfl""",
        needs="Id.run Break.runK.match_1",
    ),
]

_INDEXED = "GetElem.getElem GetElem.getElem/List GetElem.getElem/Array"

NORMAL = [
    *_SEARCHES,
    _range("Rco", "a b", "a...b", "List.range' a (b - a)"),
    _range("Rcc", "a b", "a...=b", "List.range' a (b + 1 - a)"),
    _range("Rio", "b", "*...b", "List.range b"),
    _range("Ric", "b", "*...=b", "List.range (b + 1)"),
    *(
        _stock(
            f"""getD_zero (xs : {sequence} {number}) (i : Nat) : xs.getD i 0 = xs[i]! := by
  {script}""",
            needs=f"{sequence}.getD",
            gives="GetElem?.getElem!",
        )
        for number in ("Nat", "Int")
        for sequence, script in (("List", f"grind [{number}.default_eq_zero]"), ("Array", "rfl"))
    ),
    _stock(
        """map_length (ss : List String) :
    ss.map String.length = ss.map fun s => s.toList.length := by
  simp [String.length_toList]""",
        needs="List.map String.length",
    ),
    _stock(
        """length_filter_eq {α : Type _} [DecidableEq α] (xs : List α) (a : α) :
    (xs.filter fun x => x = a).length = xs.count a := by
  induction xs <;> grind""",
        needs="List.filter List.length List.count",
    ),
    _stock(
        """forall_mem_take {α : Type _} {xs : List α} {k : Nat} {p : α → Prop} :
    (∀ x ∈ xs.take k, p x) ↔ ∀ i (_ : i < xs.length), i < k → p xs[i] := by
  grind [List.mem_take_iff_getElem]""",
        needs="List.take List.all",
        gives=_INDEXED,
    ),
    _stock(
        """forall_mem_drop {α : Type _} {xs : List α} {k : Nat} {p : α → Prop} :
    (∀ x ∈ xs.drop k, p x) ↔ ∀ i (_ : i < xs.length), k ≤ i → p xs[i] := by
  simp only [List.forall_mem_iff_forall_getElem]
  exact ⟨fun h i _ _ => by have := h (i - k); grind, by grind⟩""",
        needs="List.drop List.all",
        gives=_INDEXED,
    ),
    *(
        _stock(
            """all_extract {α : Type _} {xs : Array α} {j k : Nat} {p : α → Bool} :
    (xs.extract j k).all p ↔ ∀ i (_ : i < xs.size), j ≤ i → i < k → p xs[i] := by
  simp only [Array.all_eq_true]
  exact ⟨fun h i _ _ _ => by have := h (i - j); grind, by grind⟩""",
            needs=f"Array.{part} Array.all",
            gives=_INDEXED,
            modifier="↓",
        )
        for part in ("take", "drop", "extract")
    ),
]

_MIRRORED = [
    _stock(
        f"""{name} {{α : Type _}} [Inhabited α] (xs : List α) :
    {equation} ↔ ∀ i, i < xs.length → xs[i]! = xs[xs.length - 1 - i]! := by
  simp +contextual [List.ext_getElem_iff]
  grind""",
        needs="List.reverse Eq/List",
    )
    for name, equation in (("eq_reverse", "xs = xs.reverse"), ("reverse_eq", "xs.reverse = xs"))
]

BY_INDEX = [
    *_MIRRORED,
    _stock(
        """mem_drop {α : Type _} {xs : List α} {k : Nat} {x : α} :
    x ∈ xs.drop k ↔ ∃ (i : Nat) (_ : i < xs.length), k ≤ i ∧ xs[i] = x := by
  rw [List.mem_drop_iff_getElem]
  exact ⟨fun ⟨j, _, _⟩ => ⟨k + j, by grind⟩, fun ⟨i, _, _⟩ => ⟨i - k, by grind⟩⟩""",
        needs="List.drop Membership.mem/List",
        modifier="↓",
    ),
]

NUMERIC = [_cased("toLower", "isUpper", "+"), _cased("toUpper", "isLower", "-")]

NODUP = _stock(
    """nodup_eraseDups {α : Type _} [BEq α] [LawfulBEq α] (xs : List α) :
    xs.eraseDups.Nodup := by
  induction h : xs.length using Nat.strongRecOn generalizing xs with
  | ind n ih => cases xs <;> grind [List.mem_eraseDups]""",
    needs="List.eraseDups",
    modifier="!",
)

FACTS = [
    _stock(
        """count_filter_eq {α : Type _} [BEq α] [LawfulBEq α] (p : α → Bool) (a : α) (xs : List α) :
    (xs.filter p).count a = if p a then xs.count a else 0 := by
  induction xs <;> grind""",
        needs="List.filter List.count",
    ),
    # As an inequality, `grind` would use it only where that very inequality occurs.
    _stock(
        """count_add_count {α : Type _} [BEq α] [LawfulBEq α] (xs : List α) (a b : α) :
    a = b ∨ xs.count a + xs.count b - xs.length = 0 := by
  induction xs <;> grind""",
        needs="List.count List.length",
    ),
    _stock(
        """perm_set_set {α : Type _} [Inhabited α] (a : Array α) (i j : Nat) (hi : i < a.size)
    (hj : j < a.size) : ((a.set! i a[j]!).set! j a[i]!).toList.Perm a.toList := by
  simpa [*] using List.set_set_perm (as := a.toList) hi hj""",
        needs="Array.set! List.Perm",
    ),
    _stock(
        """perm_swapIfInBounds {α : Type _} (a : Array α) (i j : Nat) :
    (a.swapIfInBounds i j).toList.Perm a.toList := by
  unfold Array.swapIfInBounds
  repeat' split
  all_goals first | exact (Array.swap_perm ..).toList | rfl""",
        needs="Array.swapIfInBounds List.Perm",
    ),
    NODUP,
    _stock(
        """eraseDups_sublist {α : Type _} [BEq α] [LawfulBEq α] (xs : List α) :
    xs.eraseDups.Sublist xs ∧ (xs.Nodup → xs.eraseDups = xs) := by
  induction h : xs.length using Nat.strongRecOn generalizing xs with
  | ind n ih =>
    rcases xs with _ | ⟨x, xs⟩
    · simp
    · have ⟨sub, same⟩ := ih _ (by grind) (xs.filter (!· == x)) rfl
      rw [List.eraseDups_cons]
      refine ⟨(sub.trans List.filter_sublist).cons_cons x, fun distinct => ?_⟩
      rw [same (by grind), List.filter_eq_self.2 (by grind)]""",
        needs="List.eraseDups List.Nodup",
        modifier="!",
    ),
    _stock(
        """mem_toDigits (n : Nat) (c : Char) (h : c ∈ Nat.toDigits 10 n) :
    48 ≤ c.toNat ∧ c.toNat ≤ 57 := by
  simpa [Char.isDigit, UInt32.le_iff_toNat_le] using
    Nat.isDigit_of_mem_toDigits (by omega) (by omega) h""",
        needs="Nat.toDigits Membership.mem/List",
        modifier="→ ",
    ),
    _stock(
        """eraseDups_concat {α : Type _} [BEq α] [LawfulBEq α] (xs : List α) (x : α) :
    (xs ++ [x]).eraseDups = if x ∈ xs then xs.eraseDups else xs.eraseDups ++ [x] := by
  split <;> simp_all [List.eraseDups_append, List.removeAll, List.eraseDups_cons]""",
        needs="List.eraseDups HAppend.hAppend/List",
    ),
    _stock(
        """toNat_ofNat (n : Nat) (h : n < 55296) : (Char.ofNat n).toNat = n := by
  simp [Char.ofNat, Char.ofNatAux, Nat.isValidChar, h]""",
        needs="Char.ofNat Char.toNat",
    ),
    _stock(
        """getD_mem {α : Type _} [BEq α] [Hashable α] [LawfulBEq α] (m : Std.HashMap α Nat)
    (k : α) : m.getD k 0 = 0 ∨ (k, m.getD k 0) ∈ m.toList := by
  grind [Std.HashMap.mem_toList_iff_getElem?_eq_some, Std.HashMap.getD_eq_getD_getElem?]""",
        needs="Std.HashMap.toList Std.HashMap.getD",
        modifier="!",
    ),
]

FIRST = _stock(
    """find_first {α : Type _} (r : α → α → Prop) {p : α → Bool} {xs : List α} {a : α}
    (h : xs.find? p = some a) (sorted : xs.Pairwise r) : ∀ b ∈ xs, p b → a = b ∨ r a b := by
  induction sorted <;> grind""",
    needs="List.find?",
)

SPLIT = _stock(
    """split_at {α : Type _} {xs : List α} {i : Nat} (h : i < xs.length) :
    ∃ front x back, xs = front ++ x :: back ∧ i = front.length := by
  exact ⟨xs.take i, xs[i], xs.drop (i + 1), by simp, by grind⟩""",
    needs="List.length",
)

ASCII = _stock(
    """forall_char {p : Char → Prop} (ascii : ∀ n < 128, p (Char.ofNat n))
    (other : ∀ c : Char, 128 ≤ c.toNat → ¬c.isUpper → ¬c.isLower → ¬c.isAlpha → ¬c.isDigit → p c)
    (c : Char) : p c := by
  by_cases h : c.toNat < 128
  · simpa using ascii _ h
  · refine other c (by omega) ?_ ?_ ?_ ?_
    all_goals simp [Char.isAlpha, Char.isUpper, Char.isLower, Char.isDigit, UInt32.le_iff_toNat_le]
    all_goals omega""",
    needs="Char",
)

HALVED = {type: _halved(type) for type in ("Nat", "Int")}

DISJOINT_BITS = _stock(
    """or_eq_add (a b k : Nat) (high : a % 2 ^ k = 0) (low : b < 2 ^ k) : a ||| b = a + b := by
  rw [← Nat.mul_div_cancel' (Nat.dvd_of_mod_eq_zero high), Nat.two_pow_add_eq_or_of_lt low]""",
    needs="HOr.hOr/Nat",
)

# What `a[j]!` is after a write, with no word of `a[j]` or `a[j]?`.
LOOKUPS = [
    _stock(
        """getElem!_set! {α : Type _} [Inhabited α] (a : Array α) (i j : Nat) (v : α) :
    (a.set! i v)[j]! = if i = j ∧ i < a.size then v else a[j]! := by
  grind""",
        needs="Array.set!",
    ),
    _stock(
        """getElem!_push {α : Type _} [Inhabited α] (a : Array α) (j : Nat) (v : α) :
    (a.push v)[j]! = if j = a.size then v else a[j]! := by
  grind""",
        needs="Array.push",
    ),
    _stock(
        """getElem!_swapIfInBounds {α : Type _} [Inhabited α] (a : Array α) (i j k : Nat) :
    (a.swapIfInBounds i j)[k]! = if i < a.size ∧ j < a.size then
      if k = i then a[j]! else if k = j then a[i]! else a[k]! else a[k]! := by
  grind""",
        needs="Array.swapIfInBounds",
    ),
]
