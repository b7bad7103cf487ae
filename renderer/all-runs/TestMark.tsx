/** Goes before a test number that stands in for a validation one. */
export function TestMark() {
  return (
    <span className="muted" title="From the test split, since there is no validation number">
      test{' '}
    </span>
  )
}
