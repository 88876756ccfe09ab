require 'spec_helper'

describe 'demo::double' do
  context 'passes' do
    it { is_expected.to run.with_params(2).and_return(4) }
    it { is_expected.to run.with_params(2).and_return(a_kind_of(Integer)) }
    it { is_expected.to run.with_params.and_raise_error(ArgumentError, "'demo::double' expects 1 argument, got none") }
  end

  context 'fails' do
    it { is_expected.to run.with_params(2).and_return('4') }
    it { is_expected.to run.with_params(2).and_return(eq(4)) }
    it { is_expected.to run.with_params('2').and_raise_error(Puppet::ParseError) }
  end
end

describe 'demo::first_line' do
  context 'passes' do
    it { is_expected.to run.with_params(1).and_raise_error(/parameter 'path' expects a String value, got Integer/) }
    it { is_expected.to run.with_params('/none').and_raise_error(Puppet::ParseError, 'no file /none') }

    it 'with mocks' do
      allow(File).to receive(:exist?).and_call_original
      allow(File).to receive(:read).and_call_original
      allow(File).to receive(:exist?).with('/none').and_return(true)
      expect(File).to receive(:read).with('/none').once.and_return("a\nb\n")
      is_expected.to run.with_params('/none').with_lambda { |line| line.upcase }.and_return('A')
    end

    it('with the mocks gone') { is_expected.to run.with_params('/none').and_raise_error(/no file/) }

    it 'with a temporary file' do
      Dir.mktmpdir do |folder|
        File.write("#{folder}/file", "first\n")
        expect(subject.execute("#{folder}/file")).to eq('first')
      end
    end
  end

  context 'is unsupported' do
    it { File.write('written', '') }

    context 'with a mock that only Puppet would call' do
      before { allow(Time).to receive(:now).and_return(Time.at(0)) }
      after { RSpec::Mocks.teardown }

      it { expect(call_function('inline_epp', '<%= Integer(Timestamp()) %>')).to eq('0') }
    end
  end
end

describe 'demo_greet' do
  let(:pre_condition) { '$greeting = hello' }

  context 'passes' do
    it { is_expected.to run.with_params(nil).and_return('hello ') }
    it { is_expected.to run.with_params.and_raise_error(ArgumentError, /Wrong number of arguments given \(0 for 1\)/) }
  end
end
