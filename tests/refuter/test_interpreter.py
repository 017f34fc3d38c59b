"""The interpreter against Lean's own evaluation."""

import json
import random

from prover import refuter
from tests.refuter.held import declarations, plain_lean

TERMS = """
(n + m, n - m, n * m, n / m, n % m, n ^ (m % 5), n.gcd m, n.lcm m, n.log2, n.succ, n.pred, min n m)
(n &&& m, n ||| m, n ^^^ m, n <<< m, n >>> (m % 4), n.testBit 2, decide (n ∣ m), compare n m)
(i + j, i - j, i * j, i / j, i % j, i ^ n, -i, i.tdiv j, i.tmod j, i.fdiv j, i.fmod j, i.bmod n)
(i.natAbs, i.toNat, i.sign, i.gcd j, max i j, i >>> n, (-1 : Int) ^ n, (0 : Int) ^ m, i == j)
(n.toUInt8 - 200, UInt32.ofNat n * 4000000000, n.toUInt64 <<< 62, i.toInt8 * 50, n.toUInt16)
((BitVec.ofInt 5 i).toInt, (BitVec.ofNat 4 n).rotateLeft 1 |>.toNat, (Fin.ofNat 5 n + 3).val)
(xs.take n, xs.drop n, xs.reverse, xs ++ ys, xs.set n i, xs[n]?, xs.getD n j, xs.concat i, xs.sum)
(xs.mergeSort, xs.eraseDups, xs.erase i, xs.count i, xs.idxOf i, xs.max?, xs.zip ys, xs.zipIdx)
(xs.isPerm ys, xs.isPrefixOf ys, xs.isSuffixOf ys, xs.isSublist ys, decide (xs < ys))
(xs.partition (· < i), xs.span (· < i), xs.splitBy (· ≤ ·), xs.getLast?, xs.dropLast)
(xs.intersperse i, xs.rotateLeft n, a.setIfInBounds n i, a.mapIdx Prod.mk, s.map Char.toLower)
(List.range n, List.range' n m, List.replicate n i, (List.finRange n).map (·.val), n.toDigits 10)
(a.push i, a.pop, a.extract n m, a.reverse, a.swapIfInBounds 0 n, a.back?, a[n]?, a ++ a)
(a.map (· + 1), a.filter (· > 0), a.foldl (· - ·) 0, a.foldr (· - ·) 0, a.any (· = i))
(a.qsort (· < ·), a.insertionSort, a.findIdx? (· > 0), a.zip a, a.modify n (· * 2), a[:n].toArray)
(s ++ t, s.length, s.utf8ByteSize, s.toList, s.push c, decide (s < t), decide (s ≤ t), s.isEmpty)
(s.toUpper, s.capitalize, s.splitOn " ", s.replace "a" t, s.contains c, s.any Char.isDigit)
((s.take n).toString, (s.drop n).toString, s.trimAscii.toString, s.startsWith t, s.endsWith "a")
(t.intercalate [s, s], String.join [s, t], s.isPrefixOf t, s.toInt?, s.front, s.back, s.toNat?)
((s.split Char.isWhitespace).toList.map (·.toString), s.foldl (· + ·.toNat) 0, s.pushn c n, hash s)
(toString i, s!"{n}: {xs} {s}", c.toString, c.toNat, c.isAlpha, c.toUpper, Char.ofNat (n + 60))
Id.run do let mut r := 0; for k in [n:m + 9:2] do {r := r + k}; return r
Id.run do let mut r := 0; for x in a, y in xs do {if x > 3 then break else r := r + x * y}; return r
Id.run do let mut r := []; for k in n...=m do {r := k :: r}; return r
((xs.forM fun x => modify (· + x) : StateM Int Unit).run 0 |>.run.2, xs.mapM Int.toNat?)
((Std.HashMap.ofList xs.zipIdx).toList, (Std.HashSet.ofList [s, t]).toList)
(Std.TreeSet.ofList xs).toList
((Float.ofInt i / 4 + 0.5).toBits, decide (Float.ofInt i < 1.5), (mkRat i (n + 1) + 2).num)
""".strip().splitlines()


PARAMETERS = "(n m : Nat) (i j : Int) (xs ys : List Int) (a : Array Int) (s t : String) (c : Char)"


def arguments(rng):
    def numbers():
        return [rng.randint(-4, 6) for _ in range(rng.randint(0, 6))]

    def string():
        return json.dumps("".join(rng.choices("aab1 Zé", k=rng.randint(0, 6))), ensure_ascii=False)

    naturals = f"{rng.randint(0, 6)} {rng.randint(0, 12)}"
    integers = f"({rng.randint(-9, 9)}) ({rng.randint(-4, 4)})"
    lists = f"{numbers()} {numbers()} #{numbers()}"
    return f"{naturals} {integers} {lists} {string()} {string()} '{rng.choice('a1 é')}'"


async def test_library_functions_give_what_compiled_lean_gives(runner, lean_file):
    rng = random.Random(0)
    header = "import Std\nset_option linter.unusedVariables false\n"
    header += "set_option synthInstance.maxSize 1000\n"
    header += "".join(f"def f{k} {PARAMETERS} := {term}\n" for k, term in enumerate(TERMS))
    calls = [f"f{k} {arguments(rng)}" for k in range(len(TERMS)) for _ in range(4)]
    shown = "".join(f"#eval IO.println ((repr ({call})).pretty 100000)\n" for call in calls)
    results = plain_lean(lean_file(header + shown)).splitlines()
    claims = [f"{call} = {result}" for call, result in zip(calls, results, strict=True)]

    source = lean_file(
        header + "".join(f"theorem t{k} : {c} := sorry\n" for k, c in enumerate(claims))
    )
    async with source.session() as session:
        held = await declarations(session, source)
        trials = await refuter.test(session, [d.statement for d in held.values()])
    assert [(c, t) for c, t in zip(claims, trials, strict=True) if t.passed != 1] == []
