# dialect=3.2
$one = a
$titles = { b => b }
$field = title
notify { $one: ; $titles[b]: ; x ? x => c: ; Word: }
@notify { virtual: }
Notify <| $field == virtual |>
$first = Notify[a]
$references = { b => Notify[b] }
$first -> $references[b] -> x ? { x => Notify[c] }
if false { 'a' -> case x { x: { notify { d: } } } }
