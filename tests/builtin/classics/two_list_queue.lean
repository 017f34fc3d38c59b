structure Queue where
  front : List Nat
  back : List Nat

def Queue.toList (q : Queue) : List Nat := q.front ++ q.back.reverse

def Queue.push (q : Queue) (x : Nat) : Queue := { q with back := x :: q.back }

def Queue.pushAll (q : Queue) : List Nat → Queue
  | [] => q
  | x :: xs => (q.push x).pushAll xs

theorem toList_pushAll (xs : List Nat) : (Queue.pushAll ⟨[], []⟩ xs).toList = xs := by
  sorry
