Puppet::Parser::Functions.newfunction(:demo_greet, type: :rvalue, arity: 1) do |arguments|
  "#{lookupvar('greeting')} #{arguments[0]}"
end
