# dialect=3.2
$list = $copy = [a]
class more { $list += [b] notify { $list: } }
include more; notice($copy,)
