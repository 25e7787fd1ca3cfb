import * as cborseek from 'cborseek';
import * as edit from 'cborseek/edit';
import mainJob from './main-job.cjs';

mainJob(cborseek, edit);
