"""Library lemmas that `grind` does not use by itself, under the symbols that call for them."""

from collections.abc import Mapping, Sequence

Table = Mapping[str, Sequence[str]]


def _table(entries: Mapping[str, str]) -> Table:
    return {key: [e.strip() for e in text.split(",")] for key, text in entries.items()}


# Equations that unfold a symbol or take one step. They cost so little that every `grind` gets them.
BASIC = _table(
    {
        "Array.empty": "Array.empty",
        "Array.mkEmpty": "Array.mkEmpty_eq",
        "Array.getD": "Array.getInternal_eq_getElem",
        "Array.eraseIdx!": "Array.eraseIdx!",
        "Bool.toNat": "Bool.toNat",
        "List.dropWhile": "List.dropWhile_cons",
        "List.eraseDups": "List.mem_eraseDups",
        "List.getLastD": "List.getLastD_cons",
        "List.head!": "List.head!_eq_getElem!",
        "List.intersperse": "List.length_intersperse",
        "List.isEmpty": "List.isEmpty_iff",
        "Ne/List List.nil List.length": "List.length_eq_zero_iff",
        "List.isPerm": "List.isPerm_iff",
        "List.max?": "List.max?_eq_some_iff, List.max?_eq_none_iff",
        "List.mergeSort": "List.length_mergeSort, !List.mergeSort_perm",
        "List.min?": "List.min?_eq_some_iff, List.min?_eq_none_iff",
        "List.partition": "List.partition_eq_filter_filter",
        "List.Perm List.length": "→ List.Perm.length_eq",
        "List.Pairwise": "List.pairwise_cons, List.Pairwise.nil",
        "List.Pairwise List.cons": "!List.mem_cons_self",
        "List.Pairwise HAppend.hAppend/List": "List.pairwise_append",
        "List.range HAdd.hAdd": "List.range_succ",
        "List.replicate List.sum": "List.sum_replicate_nat, List.sum_replicate_int",
        "List.tail!": "List.tail!_cons",
        # `take_add` matches its own results, and so uses up the instances that `grind` allows.
        "List.take": "-List.take_add, List.take_add_one, = List.take_of_length_le",
        "List.takeWhile": "List.takeWhile_cons",
        "List.zip": "List.zip_cons_cons, List.zip_nil_left, List.zip_nil_right",
        "List.zipIdx": "List.length_zipIdx, List.zipIdx_cons",
        "List.zipWith": "List.zipWith_cons_cons, List.zipWith_nil_left, List.zipWith_nil_right",
        "List.asString": "List.asString.eq_1, String.toList_ofList, String.length_ofList",
        "Nat.digitChar": "Nat.toNat_digitChar_of_lt_ten",
        "Nat.max": "Nat.max_eq_max",
        "Nat.min": "Nat.min_eq_min",
        "Nat.pow": "Nat.pow_eq",
        "Std.HashMap.toList": """= Std.HashMap.getD_eq_getD_getElem?,
            = Std.HashMap.mem_toList_iff_getKey?_eq_some_and_getElem?_eq_some""",
        "String.length": "=_ String.length_toList",
        "String.ofList": "String.toList_ofList, String.ofList_toList",
        "String.push": "String.toList_push",
        "String.singleton": "String.toList_singleton",
        "HAppend.hAppend/String": """String.toList_append, String.append_empty,
            String.empty_append, String.append_assoc""",
        "String.join": "String.join_cons, String.join_nil",
        "String.intercalate": """String.intercalate_nil, String.intercalate_singleton,
            String.intercalate_cons_cons""",
    }
)

# Lemmas that change the point of view, from members to indices for instance. They can swamp it.
WIDE = _table(
    {
        "Membership.mem/List GetElem.getElem/List": "!List.getElem_mem, → List.getElem_of_mem",
        "Membership.mem/List GetElem?.getElem!/List": "!List.getElem_mem, → List.getElem_of_mem",
        "Membership.mem/Array": "!Array.getElem_mem, → Array.getElem_of_mem",
        "Membership.mem/Array Array.toList": "= Array.mem_def",
        "Membership.mem/List Array.toList": "!Array.getElem_mem, → Array.getElem_of_mem",
        "Membership.mem/List List.count": "List.count_pos_iff",
        "Membership.mem/List List.zip": "→ List.of_mem_zip",
        "Membership.mem/List List.zipIdx": "List.mem_zipIdx_iff_getElem?",
        "Array.find?": "Array.find?_eq_some_iff_getElem",
        "Array.findIdx?": "Array.findIdx?_eq_some_iff_getElem",
        "Array.toList": """= Array.toList_map, = Array.toList_extract, = Array.toList_reverse,
            = Array.toList_replicate, = Array.toList_set""",
        "Dvd.dvd/Nat HMod.hMod/Nat": "Nat.dvd_mod_iff",
        "Eq/String": "String.toList_injective, String.toList_empty",
        "List.Nodup GetElem?.getElem!/List": "List.getElem!_inj",
        "List.Pairwise GetElem.getElem": "List.pairwise_iff_getElem",
        "List.Pairwise GetElem?.getElem!": "List.pairwise_iff_getElem",
        "List.Perm List.Pairwise Membership.mem/List": "→ List.Perm.subset",
        "List.count List.filter": "List.count_filter",
        "List.count List.countP": "List.count_eq_countP",
        "List.drop": "= List.drop_eq_getElem_cons, List.drop_eq_nil_iff, List.drop_drop",
        "List.drop List.take": "List.take_append_drop",
        "List.dropWhile List.takeWhile": "List.takeWhile_append_dropWhile",
        "List.filter": "= List.filter_eq_nil_iff",
        "List.find?": "List.find?_eq_some_iff_getElem",
        "List.findIdx?": "List.findIdx?_eq_some_iff_getElem",
        "List.eraseDups List.cons HAppend.hAppend/List": "=_ List.cons_append",
        "List.eraseDups List.length": "→ List.Sublist.eq_of_length",
        "List.flatMap List.length": "List.length_flatMap",
        "List.foldl List.map": "List.foldl_map",
        "List.foldl List.sum": "List.sum_eq_foldl",
        "List.head?": "List.head?_eq_getElem?",
        "List.replicate HAppend.hAppend/List": "List.replicate_succ'",
        "List.range'": "List.range'_concat",
        "List.take": "List.take_one",
        "Not Eq/List List.nil List.length": "List.length_eq_zero_iff",
    }
)

# With `stock.LOOKUPS`, all that `grind only` needs to follow an array's updates.
SIZES = _table(
    {f"Array.{update}": f"Array.size_{update}" for update in ("set!", "push", "swapIfInBounds")}
)

ENTRIES = [
    entry for table in (BASIC, WIDE, SIZES) for entries in table.values() for entry in entries
]
