/** What a kind of source can do. Code outside `sources/` asks these, never the kind's name. */
export interface SourceTraits {
  /** What its locator's path is. Files and folders can be watched for changes; a job is polled. */
  location: 'file' | 'folder' | 'job' | 'none'
  /** Where its streams are read: on the run's host, from copies on this machine, or nowhere. */
  files: 'host' | 'copies' | 'none'
  /** Stepwatch's wrapper writes it, so its output is unbuffered, and it is sampled while it lives. */
  isWrapped?: boolean
  /** It may grow again after it has gone quiet or shown an end. */
  mayResume?: boolean
  /** Its runs may write to the same file, one after the other. */
  sharesFiles?: boolean
}

/** The kind of a run that exists only in the catalog, such as one from a bundle or a split. */
export const STORED = 'stored'
