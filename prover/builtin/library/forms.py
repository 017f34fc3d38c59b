"""Rewrite rules that bring goals into the forms that the closers and the loop rules expect."""

from dataclasses import dataclass

from prover.builtin.terms.types import WORDS


@dataclass(frozen=True)
class Rule:
    text: str
    """An argument of `simp only`."""
    needs: str = ""
    """Symbols that must occur, besides those of the side that it rewrites."""


def _rules(text: str, needs: str = "") -> list[Rule]:
    return [Rule(" ".join(entry.split()), needs) for entry in text.split(",")]


# `for` loops become `List.foldl`, or `(forIn xs init body).run` over a list if they stop early.
_LOOPS = [
    *_rules("""Id.run_bind, Id.run_pure, Id.run_map, ← Array.forIn_toList,
        String.forIn_eq_forIn_toList, Subarray.forIn_eq_forIn_toList, Subarray.toList_eq,
        Std.Legacy.Range.forIn_eq_forIn_range', Std.Legacy.Range.size, forIn'_eq_forIn,
        List.forIn_pure_yield_eq_foldl, ← Array.foldl_toList, ← Array.foldr_toList,
        String.foldl_eq_foldl_toList, String.foldr_eq_foldr_toList"""),
    *_rules(
        """LawfulMonad.pure_bind, bind_pure, ← apply_ite (pure (f := Id)),
        ← apply_ite ForInStep.yield, Prod.eta""",
        needs="Id.run Pure.pure",
    ),
    *_rules(
        "Nat.sub_zero, Nat.add_sub_cancel, Nat.div_one, ← List.range_eq_range'",
        needs="Std.Legacy.Range.size",
    ),
    Rule("← getElem!_pos", needs="ForIn'.forIn'"),
    Rule("apply_ite Id.run", needs="Id.run"),
]

_BOOLEANS = _rules("""decide_eq_true_eq, decide_eq_false_iff_not, Bool.and_eq_true,
    Bool.or_eq_true, Bool.not_eq_true', Bool.not_eq_false', beq_iff_eq, bne_iff_ne,
    beq_eq_false_iff_ne, List.all_eq_true, List.any_eq_true, List.all_eq_false, List.any_eq_false,
    Array.all_eq_true, Array.any_eq_true, Array.all_eq_false, Array.any_eq_false,
    List.contains_iff_mem, Array.contains_iff_mem, List.contains_eq_mem, Array.contains_eq_mem,
    List.isPerm_iff, List.isEmpty_iff,
    List.isPrefixOf_iff_prefix, List.isSuffixOf_iff_suffix, List.isSublist_iff_sublist""")

# A deprecated function is unfolded by its equation, since its own name would add a warning.
_STRINGS = [
    *_rules("""String.mk.eq_1, String.data.eq_1, List.asString.eq_1, String.toList_ofList,
        ← String.length_toList, String.toList_append, String.toList_push, String.toList_singleton,
        String.toList_map, String.toList_join, String.toList_intercalate, String.all_bool_eq,
        String.all_prop_eq, String.contains_char_eq, String.contains_bool_eq,
        String.contains_prop_eq, String.any, String.isEmpty_iff, String.toList_copy_take,
        String.startsWith_string_iff, String.contains_string_iff, String.copy_toSlice,
        String.endsWith_eq_endsWith_toSlice, String.Slice.endsWith_string_iff,
        String.toList_copy_drop, Nat.toString_eq_repr, Nat.toList_repr"""),
    Rule("← String.ofList.eq_1", needs="String.mk"),
    Rule("← String.toList.eq_1", needs="String.data"),
]

_SYNONYMS = _rules("""Int.ofNat_eq_natCast, Nat.max_eq_max, Nat.min_eq_min, Nat.pow_eq,
    Array.mkEmpty_eq, Array.empty, Array.emptyWithCapacity_eq, Array.eraseIdx!,
    Array.length_toList, Array.getElem_toList, Array.getElem!_toList, List.head!_eq_getElem!,
    List.getLast!_eq_getElem!, Array.mem_toList_iff, List.mem_range, List.mem_range'_1,
    ← Array.countP_toList, ← Array.count_toList, ← Array.sum_toList""")

# Membership in a list that is built from another, as a claim about that one.
_MEMBERS = [
    *_rules("""List.mem_filter, List.forall_mem_map, List.forall_mem_flatMap, List.mem_mergeSort,
        List.mem_eraseDups, List.mem_reverse, List.length_mergeSort, Option.map_eq_some_iff,
        Option.map_eq_none_iff, List.find?_eq_none, Array.find?_eq_none,
        List.findSome?_eq_none_iff, List.find?_range_eq_some, List.find?_range'_eq_some"""),
    *_rules(
        """List.forall_mem_iff_forall_getElem (l := List.zipIdx _),
        List.exists_mem_iff_exists_getElem (l := List.zipIdx _), List.getElem_zipIdx,
        List.length_zipIdx, Nat.zero_add""",
        needs="List.zipIdx",
    ),
]

# A bound that indexing needs becomes a plain premise.
_BOUNDS = [
    rule
    for needs in ("Array.all", "Array.any", "List.all List.take", "List.all List.drop")
    for rule in _rules("← getElem!_pos, exists_prop", needs)
]

# A difference of zero, as the comparison that it is.
_DIFFERENCES = [
    *_rules("Nat.sub_eq_zero_iff_le, Int.sub_eq_zero"),
    Rule("← Nat.le_antisymm_iff", needs="HSub.hSub/Nat"),
]

# An `if` with a constant branch, as the `&&` or `||` that it is.
_SHORTCUTS = _rules(
    "dite_eq_ite, Bool.if_false_left, Bool.if_true_left, Bool.if_false_right, Bool.if_true_right",
    needs="List.any",
)
_SHORTCUTS += [Rule(rule.text, "List.all") for rule in _SHORTCUTS]

# The operations of `do` code, as the symbols of a goal have them.
OPERATIONS = frozenset(
    [
        "Bind.bind",
        "Pure.pure",
        "Functor.map",
        "Seq.seq",
        "SeqRight.seqRight",
        "SeqLeft.seqLeft",
        "MonadExcept.throw",
        "MonadExcept.tryCatch",
        "MonadState.get",
        "MonadStateOf.set",
        "MonadState.modifyGet",
        "MonadReader.read",
        "Alternative.failure",
        "HOrElse.hOrElse",
    ]
)

# `.run` moves inwards to the actions that the user wrote, and a loop on a constructor takes a step.
_RUNS = [
    *(
        Rule(f"{monad}.run_{operation}")
        for monad, operations in (
            ("StateT", "pure bind map get set modify modifyGet lift monadLift seq seqRight"),
            ("ExceptT", "pure bind map lift throw tryCatch liftM"),
            ("ReaderT", "pure bind map read monadLift seq seqRight"),
            ("OptionT", "pure bind map lift failure orElse"),
            ("EStateM", "pure bind get set modify modifyGet throw"),
        )
        for operation in operations.split()
    ),
    *(
        Rule(f"List.{loop}_{case}")
        for loop in ("foldlM", "foldrM", "mapM", "filterMapM", "forM")
        for case in ("nil", "cons")
    ),
    *(
        Rule(f"List.forIn_{case}", needs=f"ForIn.forIn/{monad}")
        for monad in ("Option", "Except", "StateT", "ExceptT", "ReaderT", "OptionT", "EStateM")
        for case in ("nil", "cons")
    ),
]

MONADS = _rules("""bind, pure, Functor.map, Seq.seq, SeqRight.seqRight, SeqLeft.seqLeft, throw,
    throwThe, MonadExceptOf.throw, tryCatch, tryCatchThe, MonadExceptOf.tryCatch, guard, failure,
    Except.bind, Except.pure, Except.map, Except.mapError, Except.tryCatch, Option.bind_some,
    Option.bind_none, Option.bind_eq_some_iff, Option.map_eq_some_iff, Option.some.injEq,
    Option.ite_none_right_eq_some, Option.ite_none_left_eq_some""")

TRANSFORMERS = [
    *_rules("""get, getThe, MonadStateOf.get, set, modify, modifyGet, MonadStateOf.modifyGet, read,
        readThe, MonadReaderOf.read, liftM, monadLift, MonadLift.monadLift, Id.run"""),
    *(
        Rule(f"{monad}.{operation}")
        for monad, operations in (
            ("StateT", "run run' bind pure map get set modifyGet lift failure"),
            ("ExceptT", "run mk bind bindCont pure map lift tryCatch"),
            ("ReaderT", "run bind pure read"),
            ("OptionT", "run mk bind pure lift fail"),
            ("EStateM", "run bind pure map get set modifyGet throw"),
        )
        for operation in operations.split()
    ),
]

NORMAL = [
    *_RUNS,
    *_LOOPS,
    *_SHORTCUTS,
    *_BOOLEANS,
    *_STRINGS,
    *_SYNONYMS,
    *_MEMBERS,
    *_BOUNDS,
    *_DIFFERENCES,
]

BY_INDEX = _rules("""List.pairwise_iff_getElem, List.forall_mem_iff_forall_getElem,
    List.exists_mem_iff_exists_getElem, Array.forall_mem_iff_forall_getElem,
    List.nodup_iff_pairwise_ne, List.find?_eq_some_iff_getElem, List.find?_eq_none,
    Array.find?_eq_some_iff_getElem, Array.find?_eq_none, List.findIdx?_eq_some_iff_getElem,
    Array.findIdx?_eq_some_iff_getElem, List.mem_take_iff_getElem""")

# An element of a list or array that is built from others, as an element of those.
POINTWISE = [
    *_rules("""List.getElem!_eq_getElem?_getD, Array.getElem!_eq_getD, Array.getD_eq_getD_getElem?,
        List.getD_eq_getElem?_getD, Array.set!_eq_setIfInBounds, Array.back!_eq_back?,
        Array.back?_eq_getElem?, Array.take_eq_extract, Array.drop_eq_extract"""),
    *(
        Rule(f"{space}.{prefix}_{function}")
        for space, size, functions in (
            ("List", "length", "take drop tail dropLast zipIdx"),
            ("Array", "size", "extract push pop setIfInBounds modify"),
        )
        for function in f"{functions} append map mapIdx set replicate zipWith eraseIdx".split()
        for prefix in (size, "getElem?")
    ),
    *_rules("List.length_reverse, Array.size_reverse, List.length_range, Array.size_range"),
]

# The same where the index is known to be in bounds, which leaves no `Option` behind.
IN_BOUNDS = _rules("""getElem!_pos, List.getD_eq_getElem?_getD, Array.getD_eq_getD_getElem?,
    List.getElem?_eq_getElem, Array.getElem?_eq_getElem, Option.getD_some, List.getElem_map,
    Array.getElem_map, List.getElem_mapIdx, Array.getElem_mapIdx, List.getElem_zipWith,
    Array.getElem_zipWith, List.getElem_range, Array.getElem_range""")

# Characters and machine words as numbers.
NUMERIC = [
    *_rules("""Char.isAlphanum, Char.isAlpha, Char.isUpper, Char.isLower, Char.isDigit,
        Char.isWhitespace, Char.le_def, Char.lt_def, Char.toNat_val, ← Char.toNat_inj"""),
    *(
        rule
        for word in WORDS
        for rule in _rules(f"""{word}.le_iff_toNat_le, {word}.lt_iff_toNat_lt, ← {word}.toNat_inj,
            {word}.toNat_add, {word}.toNat_sub, {word}.toNat_mul, {word}.toNat_div,
            {word}.toNat_mod, {word}.toNat_and, {word}.toNat_or, {word}.toNat_shiftRight,
            {word}.toNat_shiftLeft""")
    ),
    *(
        Rule(f"{word}.toNat_to{other}")
        for word in WORDS[:4]
        for other in WORDS[:4]
        if other != word
    ),
    *_rules("BitVec.le_def, BitVec.lt_def, BitVec.toNat_and, BitVec.toNat_or"),
    *(rule for word in WORDS for rule in _rules("ge_iff_le, gt_iff_lt, ne_eq", f"LE.le/{word}")),
]

# Machine words as bit vectors.
AS_BITS = [
    Rule(f"{word}.{lemma}")
    for word in WORDS[:4]
    for lemma in (
        "eq_iff_toBitVec_eq",
        *(f"toBitVec_{name}" for name in ("and", "or", "xor", "not", "shiftLeft", "shiftRight")),
        *(f"toBitVec_to{other}" for other in WORDS[:4] if other != word),
    )
]

_ALL = (*NORMAL, *BY_INDEX, *POINTWISE, *IN_BOUNDS, *NUMERIC, *AS_BITS, *MONADS, *TRANSFORMERS)
ENTRIES = [rule.text for rule in _ALL]
