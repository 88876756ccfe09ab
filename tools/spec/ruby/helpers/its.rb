# rspec-its: an example about one attribute of the subject.

class << ::RSpec::Core::ExampleGroup
  def its(attribute, *metadata, &block)
    describe(attribute.to_s) do
      let(:its_subject) do
        next attribute.inject(subject) { |value, key| value[key] } if attribute.is_a?(Array)

        attribute.to_s.split('.').inject(subject) { |value, name| value.send(name) }
      end
      define_method(:is_expected) { expect(its_subject) }
      alias_method :are_expected, :is_expected
      define_method(:should) { |matcher = nil, message = nil| its_subject.should(matcher, message) }
      define_method(:should_not) { |matcher = nil, message = nil| its_subject.should_not(matcher, message) }
      example(nil, *metadata, &block)
    end
  end
end
