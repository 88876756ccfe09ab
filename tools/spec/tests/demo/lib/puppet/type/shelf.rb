Puppet::Type.newtype(:shelf) do
  newparam(:name)
  newparam(:width) { validate { |width| raise ArgumentError, "#{width} is too wide" if width > 9 } }
  newparam(:depth) { munge { |depth| Integer(depth) } }
  newproperty(:wood) { newvalues(:oak, :pine) }
  validate { self.fail 'a shelf has a width or a depth' if self[:width] && self[:depth] }
end
