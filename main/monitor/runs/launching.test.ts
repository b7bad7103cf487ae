import { expect, test } from 'vitest'
import { wordsOfLine } from './launching'

test.each([
  [String.raw`python src\train.py --lr 3e-4`, ['python', 'src\\train.py', '--lr', '3e-4']],
  [
    String.raw`"C:\My Env\python.exe" t.py --data="D:\a b\" ''`,
    ['C:\\My Env\\python.exe', 't.py', '--data=D:\\a b\\', ''],
  ],
  ['train.bat 5', ['train.bat', '5']],
])('on Windows, %s is split into words', (line, words) => {
  expect(wordsOfLine(line, 'powershell')).toEqual(words)
})

test.each([
  'python a.py; python b.py',
  'python t.py $env:DATA',
  '.\\train.ps1 -Lr 1',
  'echo "open',
])('on Windows, %s goes to PowerShell', (line) => {
  expect(wordsOfLine(line, 'powershell')).toEqual(['powershell', '-NoProfile', '-Command', line])
})
