import { report } from './report-bridge'
import '../ui/base.css'
import '../ui/controls.css'
import '../ui/screen.css'
import { createRoot } from 'react-dom/client'
import { ReportPage } from './ReportPage'

document.title =
  report.runs.length === 1 ? report.runs[0]!.name : `${report.runs.length} runs compared`
createRoot(document.getElementById('root')!).render(<ReportPage report={report} />)
