require 'spec_helper'

describe 'demo::site' do
  let(:title) { "it's" }
  let(:params) { { names: %w[a b], options: { 'x' => [1, :undef], 'y' => ref('Stage', 'main') } } }

  context 'passes' do
    it { is_expected.to contain_notify("it's").with_message('a,b') }
    it { is_expected.to contain_demo__site("it's").with_options('x' => [1, nil], 'y' => 'Stage[main]') }
    it { is_expected.not_to contain_notify("exported it's") }
    it { expect(exported_resources).to contain_notify("exported it's") }
  end

  context 'fails' do
    it { is_expected.to contain_demo__site("it's").with_names(['a']) }
  end
end
