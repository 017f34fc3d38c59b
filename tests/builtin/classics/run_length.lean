def encode : List Char → List (Char × Nat)
  | [] => []
  | c :: cs =>
    match encode cs with
    | (d, n) :: runs => if c = d then (d, n + 1) :: runs else (c, 1) :: (d, n) :: runs
    | [] => [(c, 1)]

def decode : List (Char × Nat) → List Char
  | [] => []
  | (c, n) :: runs => List.replicate n c ++ decode runs

theorem decode_encode (cs : List Char) : decode (encode cs) = cs := by
  sorry
