import 'nodes.pp'
node web inherits base { }
$a += [1]
application shop { }
