# show=edges
define account ($group = 'staff') { user { $title: gid => $group } }
class accounts {
  @account { ['ann', 'bob']: }
  @account { 'eve': group => 'audit' }
}
include accounts
realize(Account['ann'])
Account <| group == 'audit' |>
User <| title != 'ann' |> { shell => '/bin/false' }
